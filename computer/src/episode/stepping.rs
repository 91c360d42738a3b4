//! One step of a rollout: some actions as a model spells them, and the screen that they led to.

use super::Episode;
use crate::driver::arguments::{Screenshot, invalid};
use crate::driver::{Object, Outcome, Reply};
use crate::keys;
use crate::wire::Tree;
use deskcap_core::error::{Error, Result};
use serde_json::Value;
use std::sync::Arc;

const TREE_NODES: usize = 2000;

pub struct Stepped {
    /// One for each action that was done.
    pub replies: Vec<Reply>,
    /// Why the next was not. That is the agent's mistake, and no fault.
    pub refusal: Option<Error>,
}

pub struct Observation {
    pub png: Arc<Vec<u8>>,
    pub size: [u16; 2],
    pub tree: Option<Tree>,
}

impl Episode {
    fn act_as_spelled(&mut self, mut arguments: Object) -> Result<Reply> {
        let Some(Value::String(name)) = arguments.shift_remove("action") else {
            return Err(invalid("an action has no name", "Give `action`, such as click."));
        };
        keys::translate_arguments(&mut arguments);
        if ["click", "scroll"].contains(&&*name)
            && ["x", "y"].iter().all(|key| arguments.get(*key).is_none_or(Value::is_null))
        {
            let [x, y] = self.desktop.cursor()?;
            arguments.extend([("x".into(), x.into()), ("y".into(), y.into()), ("space".into(), "frame".into())]);
        }
        self.drive(&name, arguments)
    }

    /// Stops at the first action that is refused.
    pub fn step(&mut self, actions: Vec<Object>) -> Result<Stepped> {
        let mut stepped = Stepped { replies: Vec::new(), refusal: None };
        for action in actions {
            match self.act_as_spelled(action) {
                Ok(reply) => stepped.replies.push(reply),
                Err(error) => {
                    self.desktop.call.proceed()?;
                    // An agent can also close the window that it is typing into, or give its application too much to do.
                    if Outcome::of(Some(&error)) != Outcome::Refused && self.fault()?.is_some() {
                        return Err(error);
                    }
                    stepped.refusal = Some(error);
                    break;
                }
            }
        }
        Ok(stepped)
    }

    pub fn observe(&mut self, with_tree: bool) -> Result<Observation> {
        self.desktop.await_settled()?;
        let png = self.driver.picture(&mut self.desktop, &Screenshot::default())?.bytes;
        let (size, tree) = (
            [self.desktop.display.width, self.desktop.display.height],
            with_tree.then(|| self.desktop.tree(TREE_NODES)),
        );
        Ok(Observation { png, size, tree: tree.transpose()? })
    }
}
