-- The id in the repository's `signalbox-id` file, by which it is known again after a move.
ALTER TABLE projects ADD COLUMN repository TEXT;

-- JSON. Only git can work out that of an older workspace, which the host does at its first use.
ALTER TABLE workspaces ADD COLUMN start TEXT;

-- Both JSON: the trees of its ignored files before and after, and the paths that commands changed.
ALTER TABLE steps ADD COLUMN ignored TEXT NOT NULL DEFAULT 'null';
ALTER TABLE steps ADD COLUMN by_commands TEXT NOT NULL DEFAULT '[]';

-- The journal: what each workspace is in the middle of, as JSON.
CREATE TABLE operations (
    workspace TEXT PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    operation TEXT NOT NULL,
    at        INTEGER NOT NULL
) STRICT;
REPLACE INTO operations
    SELECT workspace, json_set(underway, '$.kind', 'landingOfFormat1'), 0
    FROM landings WHERE state = 'underway' ORDER BY id;
DELETE FROM landings WHERE state = 'underway';

-- What it put on the base, as JSON; null for one that was interrupted.
ALTER TABLE landings RENAME COLUMN underway TO landed;
UPDATE landings SET landed = 'null' WHERE state = 'interrupted' OR landed ->> 'commit' IS NULL;

-- How the check last ended on each tree, as JSON.
CREATE TABLE verdicts (
    id      INTEGER PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    tree    TEXT NOT NULL,
    command TEXT NOT NULL,
    result  TEXT NOT NULL,
    UNIQUE (project, tree, command)
) STRICT;
-- These checks ran among a workspace's ignored files, so they vouch for no tree.
UPDATE script_results SET result = json_set(result, '$.snapshot', NULL) WHERE script = 'check';
