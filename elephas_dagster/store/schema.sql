-- Each stage writes its own tables, and leaves the next one its work in `todo`.
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE todo (stage TEXT, id TEXT, PRIMARY KEY (stage, id)) WITHOUT ROWID;

-- journals, intake
CREATE TABLE folders (
    path TEXT PRIMARY KEY, modified_ns INTEGER, digest INTEGER, settled INTEGER, error TEXT
) WITHOUT ROWID;
CREATE TABLE files (
    n INTEGER PRIMARY KEY, folder TEXT, name TEXT, source_type TEXT, day TEXT, size INTEGER, modified_ns INTEGER,
    read_at TEXT, skill TEXT, skipped TEXT, error TEXT, moved_to TEXT, fault TEXT, first_day TEXT
);
CREATE UNIQUE INDEX files_in_place ON files (folder, name) WHERE moved_to IS NULL;
CREATE INDEX files_by_name ON files (name, day);
CREATE INDEX files_by_stamp ON files (modified_ns, size);
CREATE INDEX files_waiting ON files (n) WHERE read_at IS NULL;
CREATE INDEX files_troubled ON files (n) WHERE error IS NOT NULL OR skipped IS NOT NULL;

-- signals
CREATE TABLE signals (
    n INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER, id TEXT NOT NULL UNIQUE, kind TEXT, skill TEXT, run_id TEXT,
    source_type TEXT, journal_type TEXT, seen_at TEXT, day TEXT, confidence INTEGER, relevance TEXT, counts INTEGER,
    payload TEXT, subject TEXT, supports INTEGER, predicate TEXT, object TEXT, literal TEXT, event_time TEXT,
    valid_from TEXT, valid_until TEXT, withdrawn_at TEXT
);
CREATE INDEX signals_by_file ON signals (file);
CREATE INDEX signals_withdrawn ON signals (n) WHERE withdrawn_at IS NOT NULL;
CREATE INDEX signals_by_subject ON signals (subject);
CREATE INDEX signals_by_object ON signals (object) WHERE object IS NOT NULL;
CREATE TABLE records (id TEXT PRIMARY KEY, body TEXT) WITHOUT ROWID;
CREATE VIEW supports AS
    SELECT subject AS candidate, * FROM signals WHERE supports & 1
    UNION ALL
    SELECT object, * FROM signals WHERE supports & 2 AND object IS NOT NULL AND NOT (supports & 1 AND subject = object);

-- candidates
CREATE TABLE candidates (id TEXT PRIMARY KEY, evidence TEXT, created_at TEXT) WITHOUT ROWID;

-- identity_clusters
CREATE TABLE members (
    candidate TEXT PRIMARY KEY, cluster TEXT, reason TEXT, joined_at TEXT, joined_by TEXT
) WITHOUT ROWID;
CREATE INDEX members_by_cluster ON members (cluster);
CREATE TABLE clusters (
    id TEXT PRIMARY KEY, anchor TEXT, type TEXT, name TEXT, profile TEXT, evidence TEXT, keys TEXT, created_at TEXT,
    merged_into TEXT, merged_at TEXT, sides TEXT
);
CREATE INDEX clusters_by_anchor ON clusters (anchor);
CREATE INDEX clusters_absorbed ON clusters (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX clusters_by_type ON clusters (type) WHERE merged_into IS NULL;
-- What a cluster is found by: its names, its identifiers, and the blocks in which it is compared.
CREATE TABLE keys (key TEXT, cluster TEXT, PRIMARY KEY (key, cluster)) WITHOUT ROWID;
CREATE TABLE reviews (a TEXT, b TEXT, score REAL, worth REAL, evidence TEXT, PRIMARY KEY (a, b)) WITHOUT ROWID;
CREATE INDEX reviews_by_b ON reviews (b);

-- facts
CREATE TABLE nodes (
    id TEXT PRIMARY KEY, status TEXT, reason TEXT, tier INTEGER, signals INTEGER, skill TEXT, ripens TEXT,
    queued_at TEXT, resolved_at TEXT, record_time TEXT
) WITHOUT ROWID;
CREATE INDEX nodes_by_status ON nodes (status);
CREATE VIEW open_reviews AS
    WITH closed AS (SELECT id FROM nodes WHERE status IN ('rejected', 'ignored'))
    SELECT * FROM reviews WHERE a NOT IN closed AND b NOT IN closed;
CREATE TABLE facts (
    id TEXT PRIMARY KEY, subject TEXT, predicate TEXT, object TEXT, literal TEXT, status TEXT, reason TEXT,
    tier INTEGER, evidence TEXT, event_time TEXT, valid_from TEXT, valid_until TEXT, last_seen TEXT, ripens TEXT,
    record_time TEXT, believed_since TEXT, asserted INTEGER
);
CREATE INDEX facts_by_subject ON facts (subject);
CREATE INDEX facts_by_object ON facts (object);
CREATE INDEX facts_waiting ON facts (status) WHERE status IN ('pending', 'conflict');
CREATE INDEX facts_asserted ON facts (subject) WHERE asserted;
-- Facts as they once stood, for questions about what was believed at a time.
CREATE TABLE beliefs AS SELECT *, '' AS believed_until FROM facts;
CREATE INDEX beliefs_by_subject ON beliefs (subject);
CREATE INDEX beliefs_by_object ON beliefs (object);

-- inferences
CREATE TABLE inferences (
    id TEXT PRIMARY KEY, type TEXT, tier INTEGER, description TEXT, about TEXT, support TEXT, details TEXT,
    created_at TEXT
);

-- Other ids of signals and candidates, from an adopted graph.
CREATE TABLE former (id TEXT PRIMARY KEY, kind TEXT, target TEXT, body TEXT) WITHOUT ROWID;
CREATE INDEX former_by_kind ON former (kind);

-- What people and passes did. `logged` turns 1 once decisions.jsonl has the decision, and `spared` once spare/ has it
-- as it stands.
CREATE TABLE decisions (
    n INTEGER PRIMARY KEY, id TEXT UNIQUE, kind TEXT, body TEXT, revoked_by TEXT, logged INTEGER DEFAULT 0,
    spared INTEGER DEFAULT 0
);
CREATE TABLE runs (
    n INTEGER PRIMARY KEY, id TEXT, command TEXT, started_at TEXT, ended_at TEXT, summary TEXT, counters TEXT,
    okrs TEXT, journal TEXT
);

-- From here on, nothing is published.
-- A claim is a fact of the owner's, and this is its wording.
CREATE TABLE claims (
    id TEXT PRIMARY KEY, topic TEXT, lens TEXT, text TEXT, actor TEXT, corrects INTEGER, anima TEXT DEFAULT 'default'
);

-- events, memories, knowledge, profile
CREATE TABLE events (
    n INTEGER PRIMARY KEY AUTOINCREMENT, conversation TEXT, terms TEXT, id TEXT NOT NULL UNIQUE, anima_id TEXT,
    session_id TEXT, event_type TEXT, role TEXT, author TEXT, occurred_at TEXT, importance_score REAL, content TEXT,
    meta TEXT
);
CREATE INDEX events_by_anima ON events (anima_id);
CREATE INDEX events_by_conversation ON events (conversation);
CREATE TABLE memories (
    id TEXT PRIMARY KEY, anima_id TEXT, summary TEXT, events TEXT, ended_at TEXT, importance REAL, state TEXT,
    merged_into TEXT
);
CREATE INDEX memories_by_anima ON memories (anima_id, ended_at);
CREATE TABLE knowledge (
    signal TEXT PRIMARY KEY, event TEXT, anima_id TEXT, author TEXT, predicate TEXT, object TEXT, said_at TEXT
);
CREATE TABLE profile AS SELECT * FROM knowledge;
CREATE INDEX profile_by_anima ON profile (anima_id);

-- embeddings, fact_embeddings
CREATE TABLE embeddings (id TEXT PRIMARY KEY, vector BLOB);
CREATE TABLE fact_embeddings (n INTEGER PRIMARY KEY, name TEXT UNIQUE, vector BLOB);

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
