//! Drafts a task from two copies of a home, and grades others: grade-attempts APPLICATION PROMPT SEED END ATTEMPT...

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [application, prompt, seed, end, attempts @ ..] = &words[..] else {
        return Err("usage: grade-attempts APPLICATION PROMPT SEED END ATTEMPT...".into());
    };
    let task = deskcap::Drafter::from_homes(seed, end, [application]).prompt(prompt).draft()?.task()?;
    for attempt in attempts {
        let grade = task.grade(attempt)?;
        println!("{attempt}: {}", grade.score().map_or("undecided".to_owned(), |score| score.to_string()));
        grade.failures().iter().for_each(|failure| println!("  {failure}"));
    }
    Ok(())
}
