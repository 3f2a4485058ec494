-- imports.sqlite holds what was read from imported files. The ledger's signals and events are copied from here.
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE imports (id TEXT PRIMARY KEY, paths TEXT, at TEXT, watched INTEGER, anima TEXT);
CREATE TABLE sources (
    n INTEGER PRIMARY KEY AUTOINCREMENT, import TEXT, path TEXT, size INTEGER, modified_ns INTEGER, kind TEXT,
    found INTEGER DEFAULT 0, skipped TEXT DEFAULT '{}', error TEXT
);
CREATE INDEX sources_by_path ON sources (path);

-- Of the items that have one key, one is current. Keys are digests.
CREATE TABLE items (n INTEGER PRIMARY KEY, source INTEGER, key TEXT, revision TEXT, current INTEGER DEFAULT 0);
CREATE INDEX items_by_key ON items (key);
CREATE INDEX items_by_source ON items (source);
CREATE TABLE other_keys (other TEXT PRIMARY KEY, key TEXT) WITHOUT ROWID;

-- A part stands while a current item has it. One with no body was taken back. `change` grows with each change.
CREATE TABLE parts (
    n INTEGER PRIMARY KEY, id TEXT UNIQUE, form TEXT, source INTEGER, stands INTEGER DEFAULT 0, change INTEGER, body TEXT
);
CREATE INDEX parts_by_change ON parts (form, change);
CREATE TABLE item_parts (item INTEGER, part INTEGER, PRIMARY KEY (item, part)) WITHOUT ROWID;
CREATE INDEX item_parts_by_part ON item_parts (part);

-- The words of the passages that stand, by the number of their part.
CREATE VIRTUAL TABLE words USING fts5 (text, content='', tokenize='porter unicode61 remove_diacritics 2');
