CREATE TABLE projects (
    id        TEXT PRIMARY KEY,
    name      TEXT NOT NULL,
    path      TEXT NOT NULL UNIQUE,
    opened_at INTEGER NOT NULL,
    -- Left out of every list until it is opened again.
    forgotten INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE workspaces (
    id         TEXT PRIMARY KEY,
    project    TEXT NOT NULL REFERENCES projects,
    name       TEXT NOT NULL,
    title      TEXT NOT NULL,
    path       TEXT NOT NULL,
    git_dir    TEXT NOT NULL,
    branch     TEXT,
    base       TEXT,
    kind       TEXT NOT NULL,
    state      TEXT NOT NULL,
    adopted    INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    -- A JSON array of sentences.
    warnings   TEXT NOT NULL,
    -- What the inbox shows, so that it needs no git.
    files      INTEGER NOT NULL DEFAULT 0,
    added      INTEGER NOT NULL DEFAULT 0,
    removed    INTEGER NOT NULL DEFAULT 0,
    landed     INTEGER NOT NULL DEFAULT 0,
    updated_at INTEGER NOT NULL,
    UNIQUE (project, name)
) STRICT;

-- Each workspace's history. A step outlives its chat, as the files do.
CREATE TABLE steps (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    deed      TEXT NOT NULL,
    before    TEXT NOT NULL,
    after     TEXT NOT NULL,
    files     INTEGER NOT NULL,
    spared    TEXT NOT NULL DEFAULT '[]',
    at        INTEGER NOT NULL,
    undone    INTEGER,
    -- Whether it was undone when its agent last heard of it.
    told      INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX steps_by_workspace ON steps (workspace);

CREATE TABLE chats (
    id         TEXT PRIMARY KEY,
    workspace  TEXT NOT NULL REFERENCES workspaces,
    title      TEXT NOT NULL DEFAULT '',
    -- For another vendor's agent: its session and the options chosen, as JSON.
    agent_session TEXT NOT NULL DEFAULT 'null',
    agent_choices TEXT NOT NULL DEFAULT '{}',
    model      TEXT,
    effort     TEXT,
    max_cost   REAL,
    read_only  INTEGER NOT NULL DEFAULT 0,
    -- A running summary of the chat's entries, as JSON.
    digest     TEXT NOT NULL DEFAULT '{}',
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    role       TEXT,
    parent     TEXT REFERENCES chats ON DELETE SET NULL,
    -- JSON, as is `autopilot`. It counts only while there is a `parent`.
    parentage  TEXT,
    -- It works in the background, and its parent has not heard how that ended.
    owes_report INTEGER NOT NULL DEFAULT 0,
    autopilot  TEXT
) STRICT;
CREATE INDEX chats_by_workspace ON chats (workspace);
CREATE INDEX chats_by_parent ON chats (parent);

CREATE TABLE entries (
    chat  TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    seq   INTEGER NOT NULL,
    at    INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (chat, seq)
) STRICT;

-- Messages that were sent to a working agent and have not reached it.
CREATE TABLE queued (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    chat     TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    delivery TEXT NOT NULL,
    message  TEXT NOT NULL
) STRICT;

-- Trigrams find parts of identifiers, and words in scripts that have no spaces.
CREATE VIRTUAL TABLE prose USING fts5 (
    text, chat UNINDEXED, seq UNINDEXED, at UNINDEXED, tokenize = 'trigram'
);

-- Apart from the chats, since money stays spent when one is deleted.
CREATE TABLE charges (
    at          INTEGER NOT NULL,
    project     TEXT NOT NULL,
    model       TEXT NOT NULL,
    input       INTEGER NOT NULL,
    output      INTEGER NOT NULL,
    cache_read  INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    cost        REAL
) STRICT;
CREATE INDEX charges_by_time ON charges (at);

-- "Still true": it holds while the spec's changed files have this fingerprint.
CREATE TABLE confirmations (
    workspace   TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    spec        TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (workspace, spec)
) STRICT;

CREATE TABLE view_state (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE trusted (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    hash    TEXT NOT NULL,
    PRIMARY KEY (project, hash)
) STRICT;

-- Approvals that were given for more than once: in one chat, or without one in the whole project.
CREATE TABLE permissions (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    project  TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    chat     TEXT REFERENCES chats ON DELETE CASCADE,
    key      TEXT NOT NULL,
    label    TEXT NOT NULL,
    given_at INTEGER NOT NULL
) STRICT;

CREATE TABLE sandboxes (
    project TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    enabled INTEGER NOT NULL,
    network INTEGER NOT NULL,
    -- A JSON array of real paths.
    folders TEXT NOT NULL
) STRICT;

CREATE TABLE landings (
    id        INTEGER PRIMARY KEY,
    workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    state     TEXT NOT NULL,
    -- Which commits and branches it concerns, as JSON.
    underway  TEXT NOT NULL
) STRICT;
CREATE INDEX landings_by_workspace ON landings (workspace);

-- How each script last ended in each workspace, as JSON.
CREATE TABLE script_results (
    workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    script    TEXT NOT NULL,
    result    TEXT NOT NULL,
    PRIMARY KEY (workspace, script)
) STRICT;

-- Workspaces that were given the same prompt share a contest: the id of the first.
CREATE TABLE attempts (
    workspace TEXT PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    contest   TEXT NOT NULL,
    number    INTEGER NOT NULL
) STRICT;
CREATE INDEX attempts_by_contest ON attempts (contest);

CREATE TABLE pull_requests (
    workspace TEXT PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    request   TEXT NOT NULL
) STRICT;

-- The number says which range of ports a workspace has.
CREATE TABLE port_ranges (
    number    INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT NOT NULL UNIQUE REFERENCES workspaces ON DELETE CASCADE
) STRICT;

CREATE TABLE after_turn (
    project TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    choice  TEXT NOT NULL
) STRICT;

CREATE TABLE comments (
    workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id        INTEGER NOT NULL,
    -- JSON.
    thread    TEXT NOT NULL,
    PRIMARY KEY (workspace, id)
) STRICT;

CREATE TABLE viewed (
    workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    path      TEXT NOT NULL,
    version   TEXT NOT NULL,
    PRIMARY KEY (workspace, path, version)
) STRICT;

CREATE TABLE looked (
    workspace TEXT PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    snapshot  TEXT NOT NULL,
    base      TEXT NOT NULL
) STRICT;

CREATE TABLE terminals (
    id         TEXT PRIMARY KEY,
    workspace  TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    number     INTEGER NOT NULL,
    cols       INTEGER NOT NULL,
    rows       INTEGER NOT NULL,
    -- Its latest lines, with escape sequences for their colours.
    transcript TEXT NOT NULL,
    UNIQUE (workspace, number)
) STRICT;
