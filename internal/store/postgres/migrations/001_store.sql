-- +goose Up
-- The key allows one row. Without a key, a database that publishes its changes refuses to update the table.
CREATE TABLE head (pos BIGINT NOT NULL, pruned BIGINT NOT NULL, size BIGINT NOT NULL, one BOOLEAN PRIMARY KEY DEFAULT TRUE CHECK (one));
INSERT INTO head VALUES (0, 0, 0);

CREATE TABLE chains (runtime TEXT PRIMARY KEY, hash BYTEA, checkpoint BYTEA, stamp TEXT NOT NULL);

CREATE TABLE journal (
    pos     BIGINT PRIMARY KEY,
    runtime TEXT NOT NULL,
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    note    TEXT NOT NULL,
    request TEXT COLLATE "C" NOT NULL,
    version BIGINT NOT NULL,
    state   TEXT NOT NULL,
    digest  BYTEA,
    screen  BYTEA,
    hash    BYTEA NOT NULL
);
CREATE INDEX journal_request ON journal (request, version);

CREATE TABLE requests (
    seq         BIGINT PRIMARY KEY,
    id          TEXT COLLATE "C" NOT NULL UNIQUE,
    key         TEXT COLLATE "C",
    version     BIGINT NOT NULL,
    state       TEXT NOT NULL,
    screen      BYTEA,
    size        BIGINT NOT NULL,
    screen_size BIGINT NOT NULL,
    body        TEXT NOT NULL,
    images      BYTEA
);
CREATE UNIQUE INDEX requests_key ON requests (key) WHERE key IS NOT NULL;
ALTER TABLE requests ALTER images SET STORAGE EXTERNAL; -- already compressed

CREATE TABLE screens (seq BIGINT PRIMARY KEY, data BYTEA NOT NULL);
ALTER TABLE screens ALTER data SET STORAGE EXTERNAL;

CREATE TABLE waiting (seq BIGINT PRIMARY KEY, terms TEXT NOT NULL);

CREATE TABLE search (rowid BIGINT PRIMARY KEY, terms TSVECTOR NOT NULL);
CREATE INDEX search_terms ON search USING gin (terms) WITH (gin_pending_list_limit = 256);

CREATE TABLE records (
    kind    BYTEA NOT NULL,
    key     BYTEA NOT NULL,
    value   BYTEA,
    version BIGINT NOT NULL,
    expires BIGINT,
    PRIMARY KEY (kind, key)
);

CREATE TABLE plugin_tables (sql_name TEXT PRIMARY KEY, plugin TEXT NOT NULL, definition TEXT NOT NULL);

-- A term is one unbroken membership: a runtime that joins again starts another.
CREATE TABLE members (runtime TEXT COLLATE "C" PRIMARY KEY, term TEXT NOT NULL UNIQUE, lock BIGINT NOT NULL);

CREATE TABLE calls (
    id      TEXT PRIMARY KEY,
    caller  TEXT NOT NULL REFERENCES members (term) ON DELETE CASCADE,
    callee  TEXT NOT NULL,
    payload BYTEA NOT NULL,
    claim   TEXT,
    outcome TEXT,
    reply   BYTEA
);
CREATE INDEX calls_callee ON calls (callee, claim);
ALTER TABLE calls ALTER payload SET STORAGE EXTERNAL, ALTER reply SET STORAGE EXTERNAL;

-- Channels and advisory locks belong to the whole database, so this keeps apart the stores in its schemas.
CREATE FUNCTION channel() RETURNS TEXT LANGUAGE sql STABLE RETURN 'tapgate_' || md5(current_schema());

-- +goose StatementBegin
CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify(channel(), TG_TABLE_NAME);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER announce AFTER UPDATE ON head FOR EACH ROW EXECUTE FUNCTION announce();
CREATE TRIGGER announce AFTER INSERT OR DELETE ON members FOR EACH ROW EXECUTE FUNCTION announce();
