-- The task whose files it starts from.
ALTER TABLE workspaces ADD COLUMN stacked_on TEXT REFERENCES workspaces ON DELETE SET NULL;
CREATE INDEX workspaces_by_parent ON workspaces (stacked_on);
-- Set if it holds someone else's pull request: whether that may run.
ALTER TABLE workspaces ADD COLUMN foreign_code TEXT;

-- JSON: the rest of what the forge says, and what the task has done about it.
ALTER TABLE pull_requests ADD COLUMN details TEXT NOT NULL DEFAULT '{}';
ALTER TABLE pull_requests ADD COLUMN progress TEXT NOT NULL DEFAULT '{}';

-- The task's files that a project folder holds, as JSON. They outlive that task.
CREATE TABLE tryouts (
    folder TEXT PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    tryout TEXT NOT NULL
) STRICT;
