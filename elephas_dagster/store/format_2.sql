-- Lifts a ledger of format 1. What needs the settings or the write lock is left to passes/upgrading.py.
ALTER TABLE signals ADD COLUMN withdrawn_at TEXT;
CREATE INDEX signals_by_file ON signals (file);
CREATE INDEX signals_withdrawn ON signals (n) WHERE withdrawn_at IS NOT NULL;
CREATE INDEX files_by_name ON files (name, day);
CREATE INDEX files_by_stamp ON files (modified_ns, size);
ALTER TABLE decisions ADD COLUMN spared INTEGER DEFAULT 0;
ALTER TABLE claims ADD COLUMN anima TEXT DEFAULT 'default';
REPLACE INTO meta VALUES ('upgrading_from', 1);
