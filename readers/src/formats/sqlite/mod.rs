//! SQLite, read from a private copy: even a read-only open would change the original's log.

mod schema;
mod statement;

use crate::limits::{self, BLOCK_COST, ITEM_COST, PAIR_COST};
use deskcap_core::reader::{Claim, Companion, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError};
use deskcap_core::text::hex;
use deskcap_core::value::{Number, Value};
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode};

pub(crate) const MAGIC: &[u8] = b"SQLite format 3\0";
/// A rollback journal that starts so holds a transaction that was not finished.
const HOT_JOURNAL: [u8; 8] = [0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7];
const LARGEST_VALUE: i32 = 128 << 20;
/// In thousands of SQLite's instructions. Scanning the largest file that is read takes fewer.
const WORK: u32 = 1_000_000;

struct Sqlite;
deskcap_core::register_reader!(Sqlite);

/// Why a table, or the database, was not read.
pub(crate) struct Failure(ViewError);

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        Self(match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => ViewError::damaged(error),
            Some(ErrorCode::OperationInterrupted) => ViewError::TooLarge("reading it takes too many steps".into()),
            Some(ErrorCode::TooBig) => limits::exceeded("one value is", LARGEST_VALUE as usize),
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure | ErrorCode::CannotOpen | ErrorCode::OutOfMemory) => {
                ViewError::Fault(error.to_string())
            }
            _ => ViewError::Unreadable(error.to_string()),
        })
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self(ViewError::Fault(format!("a private copy could not be made in the temporary folder: {error}")))
    }
}

pub(crate) struct Staged {
    pub connection: Connection,
    log: Vec<u8>,
    folder: tempfile::TempDir,
}

pub(crate) struct Column {
    pub name: String,
    /// Its place in the primary key, from 1; 0 if it has none.
    pub key_place: i64,
    pub is_generated: bool,
}

pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl Staged {
    fn new(source: &Source<'_>) -> Result<Self, Failure> {
        Self::of(source.bytes, source.companion, source.version > 1)
    }

    pub fn of(bytes: &[u8], companion: &dyn Fn(&str) -> Companion, rolls_back: bool) -> Result<Self, Failure> {
        if !bytes.starts_with(MAGIC) {
            return Err(Failure(ViewError::damaged("it is not an SQLite database")));
        }
        let beside = |suffix: &str| match companion(suffix) {
            Companion::Present(bytes) => Ok(bytes),
            Companion::Absent => Ok(Vec::new()),
            Companion::Unavailable(why) => {
                Err(Failure(ViewError::Unreadable(format!("its {suffix} file may hold newer rows, and {why}"))))
            }
        };
        let journal = Some(beside("-journal")?).filter(|journal| journal.starts_with(&HOT_JOURNAL));
        // A journal that also ends so names another file, which SQLite would open and delete.
        if journal.as_ref().is_some_and(|journal| !rolls_back || journal.ends_with(&HOT_JOURNAL)) {
            return Err(Failure(ViewError::Unreadable("its journal is hot: a transaction was under way".into())));
        }
        let (log, folder) = (beside("-wal")?, tempfile::tempdir()?);
        std::fs::write(folder.path().join("copy"), bytes)?;
        if let Some(journal) = journal {
            // The copy is rolled back to what was last committed.
            std::fs::write(folder.path().join("copy-journal"), journal)?;
        }
        if !log.is_empty() {
            std::fs::write(folder.path().join("copy-wal"), &log)?;
        }
        let mut connection = Connection::open(folder.path().join("copy"))?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LARGEST_VALUE)?;
        let mut steps = 0;
        let exhausted = move || {
            steps += 1;
            steps > WORK
        };
        connection.progress_handler(1_000, Some(exhausted))?;
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA cell_size_check = ON")?;
        Ok(Self { connection, log, folder })
    }

    /// Ordinary tables only. A view or a virtual table would run the file's own code.
    pub fn tables(&self) -> Result<Vec<String>, Failure> {
        let query = r"SELECT name FROM sqlite_schema
                      WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name";
        Ok(self.connection.prepare(query)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Stored columns only: a virtual generated column is an expression of the file's own.
    pub fn columns(&self, table: &str) -> Result<Vec<Column>, Failure> {
        let mut query = self.connection.prepare(&format!("PRAGMA table_xinfo({})", quoted(table)))?;
        let (mut rows, mut columns) = (query.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            let hidden: i64 = row.get("hidden")?;
            if hidden != 2 {
                columns.push(Column { name: row.get("name")?, key_place: row.get("pk")?, is_generated: hidden != 0 });
            }
        }
        Ok(columns)
    }

    fn table(&self, name: &str, driver: &mut dyn Driver) -> Result<Value, Failure> {
        let columns = self.columns(name)?;
        let listed = columns.iter().map(|column| quoted(&column.name)).collect::<Vec<_>>().join(",");
        let mut query = self.connection.prepare(&format!("SELECT {listed} FROM {} NOT INDEXED", quoted(name)))?;
        let (mut found, mut rows) = (query.query([])?, Vec::new());
        while let Some(row) = found.next()? {
            let cells = (0..columns.len()).map(|at| row.get_ref_unwrap(at));
            driver.charge(BLOCK_COST + 3 * ITEM_COST + cells.clone().map(cost).sum::<usize>()).map_err(Failure)?;
            rows.push(Value::array(cells.map(cell)));
        }
        let mut key: Vec<&Column> = columns.iter().filter(|column| column.key_place > 0).collect();
        key.sort_by_key(|column| column.key_place);
        Ok(Value::object([
            ("columns", Value::array(columns.iter().map(|column| column.name.as_str()))),
            ("primary_key", Value::array(key.iter().map(|column| column.name.as_str()))),
            ("rows", Value::array(rows)),
            ("truncated", false.into()),
        ]))
    }

    fn rewrite_column(&self, table: &str, column: &str, edit: Edit<'_>) -> Result<bool, Failure> {
        let mut select = self.connection.prepare(&format!("SELECT {column} FROM main.{table} NOT INDEXED"))?;
        let mut note = self.connection.prepare("INSERT OR IGNORE INTO temp.edits VALUES (?1, ?2)")?;
        let (mut rows, mut noted) = (select.query([])?, 0);
        while let Some(row) = rows.next()? {
            if let Ok(old) = row.get_ref(0)?.as_str()
                && let Some(new) = edit(old)
            {
                noted += note.execute([old, &new])?;
            }
        }
        if noted > 0 {
            // OR ABORT, or a table declared ON CONFLICT REPLACE would lose a row when two strings become one.
            self.connection.execute_batch(&format!(
                "UPDATE OR ABORT main.{table} AS own SET {column} = edit.new FROM temp.edits AS edit
                 WHERE edit.old = +own.{column} AND typeof(own.{column}) = 'text'; DELETE FROM temp.edits"
            ))?;
        }
        Ok(noted > 0)
    }

    fn rewrite(self, original: &[u8], edit: Edit<'_>) -> Result<Rewritten, Failure> {
        // Deleted rows linger in free pages and in the log, so a trace there is cause enough to rebuild the file.
        let mut changed = [original, &self.log].iter().any(|bytes| edit(&String::from_utf8_lossy(bytes)).is_some());
        // One statement for each column: a statement for each string would scan the table as often.
        self.connection.execute_batch(
            "PRAGMA ignore_check_constraints = ON; CREATE TEMP TABLE edits (old TEXT PRIMARY KEY, new TEXT); BEGIN",
        )?;
        for table in self.tables()? {
            for column in self.columns(&table)?.iter().filter(|column| !column.is_generated) {
                changed |= self.rewrite_column(&quoted(&table), &quoted(&column.name), edit)?;
            }
        }
        if !changed {
            return Ok(Rewritten::Unchanged);
        }
        self.connection.execute_batch("COMMIT; VACUUM")?;
        Ok(Rewritten::Bytes(self.whole()?))
    }

    /// The copy's bytes, with its log folded in.
    pub fn whole(self) -> Result<Vec<u8>, Failure> {
        self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        Ok(std::fs::read(self.folder.path().join("copy"))?)
    }
}

fn cost(cell: ValueRef<'_>) -> usize {
    ITEM_COST
        + match cell {
            ValueRef::Text(bytes) if bytes.len() < 16 => 0,
            ValueRef::Text(bytes) => BLOCK_COST + bytes.len(),
            ValueRef::Blob(bytes) => 3 * PAIR_COST + 4 * bytes.len(),
            _ => 0,
        }
}

/// What JSON cannot hold is tagged, so that the view is strict JSON and loses nothing.
fn cell(cell: ValueRef<'_>) -> Value {
    let tagged = |tag: &str, text: String| Value::object([(tag, text.into())]);
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(whole) => whole.into(),
        ValueRef::Real(real) if real == 0.0 && real.is_sign_negative() => tagged("real", "-0".into()),
        ValueRef::Real(real) => Number::from_f64(real).map_or_else(|| tagged("real", real.to_string()), Value::from),
        ValueRef::Text(bytes) => {
            std::str::from_utf8(bytes).map_or_else(|_| tagged("text_hex", hex(bytes)), Value::from)
        }
        ValueRef::Blob(bytes) => tagged("blob_hex", hex(bytes)),
    }
}

impl Reader for Sqlite {
    fn descriptor(&self) -> Descriptor {
        let summary = "SQLite databases, with their write-ahead log";
        Descriptor::new("sqlite", summary).version(2).rank(10).shape(Shape::Tables).companions(&["-wal", "-journal"])
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if source.bytes.starts_with(MAGIC) { Claim::Certain } else { Claim::No }
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let staged = Staged::new(source).map_err(|failure| failure.0)?;
        driver.charge(staged.log.len())?;
        if source.version > 1 {
            // A scan compares nothing, but SQLite will not open a table that is keyed by a collation it lacks.
            let stand_in = |connection: &Connection, name: &str| connection.create_collation(name, str::cmp);
            staged.connection.collation_needed(stand_in).map_err(|error| Failure::from(error).0)?;
        }
        let mut tables = Vec::new();
        for name in staged.tables().map_err(|failure| failure.0)? {
            let table = match staged.table(&name, driver) {
                Ok(table) => table,
                Err(Failure(error @ ViewError::TooLarge(_))) => return Err(error),
                Err(Failure(error)) => Value::object([("error", error.to_string().into())]),
            };
            tables.push((name, table));
        }
        let view = Value::object([("tables", Value::object(tables)), ("tables_truncated", false.into())]);
        if source.version < 2 {
            return Ok(view);
        }
        Ok(view.with("schema", schema::read(&staged.connection, driver).map_err(|failure| failure.0)?))
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        Staged::new(source).and_then(|staged| staged.rewrite(source.bytes, edit)).map_err(|failure| failure.0)
    }
}
