-- Lifts a ledger of format 1. What needs the settings or the write lock is left to maintenance/upgrade.py.
ALTER TABLE signals ADD COLUMN withdrawn_at TEXT;
CREATE INDEX signals_by_file ON signals (file);
CREATE INDEX signals_withdrawn ON signals (n) WHERE withdrawn_at IS NOT NULL;
ALTER TABLE files ADD COLUMN fault TEXT;
ALTER TABLE files ADD COLUMN first_day TEXT;
CREATE INDEX files_by_name ON files (name, day);
CREATE INDEX files_by_stamp ON files (modified_ns, size);
ALTER TABLE decisions ADD COLUMN spared INTEGER DEFAULT 0;
ALTER TABLE claims ADD COLUMN anima TEXT DEFAULT 'default';
-- The times that journals had before they were set back, in case the clock was behind and not ahead.
CREATE TABLE set_back (signal TEXT PRIMARY KEY, was TEXT);
-- What was told to an anima that does not feed Chronicle, and the decisions on that.
CREATE VIEW private_claims AS
    SELECT id, 'sig_' || substr(id, 6) AS signal, anima FROM claims WHERE anima <> 'default' AND anima NOT IN (
        SELECT listed.value FROM meta, json_each(meta.value) AS listed WHERE meta.key = 'shared_animas'
    );
CREATE VIEW private_decisions AS
    WITH direct AS (
        SELECT decisions.id, revoked_by, anima FROM decisions
        JOIN private_claims ON private_claims.id = json_extract(body, '$.target')
    )
    SELECT id, anima FROM direct UNION SELECT revoked_by, anima FROM direct WHERE revoked_by IS NOT NULL;
UPDATE decisions SET body = todays_decision(json_set(body, '$.revoked_by', revoked_by));
UPDATE decisions SET revoked_by = json_extract(body, '$.revoked_by');
REPLACE INTO meta VALUES ('upgrading_from', 1);
