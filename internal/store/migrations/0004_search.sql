-- search is what an epic can be found by. It is filled in by landbot, since SQLite folds only ASCII.
ALTER TABLE epics ADD COLUMN search TEXT NOT NULL DEFAULT '';
-- A search walks this from its newest end, and reads no row that it does not find.
CREATE INDEX epics_search ON epics (changed_at, repo, epic, state, search) WHERE active = 0;
CREATE INDEX requests_refused ON requests (decided_at) WHERE state = 'refused';
