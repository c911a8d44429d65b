-- +goose Up
CREATE TABLE head (pos INTEGER NOT NULL, pruned INTEGER NOT NULL, size INTEGER NOT NULL);
INSERT INTO head VALUES (0, 0, 0);

CREATE TABLE chains (runtime TEXT NOT NULL PRIMARY KEY, hash BLOB, checkpoint BLOB, stamp TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE journal (
    pos     INTEGER PRIMARY KEY,
    runtime TEXT NOT NULL,
    at      INTEGER NOT NULL,
    actor   TEXT NOT NULL,
    note    TEXT NOT NULL,
    request TEXT NOT NULL,
    version INTEGER NOT NULL,
    state   TEXT NOT NULL,
    digest  BLOB,
    screen  BLOB,
    hash    BLOB NOT NULL
);
CREATE INDEX journal_request ON journal (request, version);

CREATE TABLE requests (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    key         TEXT,
    version     INTEGER NOT NULL,
    state       TEXT NOT NULL,
    screen      BLOB,
    size        INTEGER NOT NULL,
    screen_size INTEGER NOT NULL,
    body        TEXT NOT NULL,
    images      BLOB
);
CREATE UNIQUE INDEX requests_key ON requests (key) WHERE key IS NOT NULL;

CREATE TABLE screens (seq INTEGER PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE waiting (seq INTEGER PRIMARY KEY, terms TEXT NOT NULL);

CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);

CREATE TABLE records (
    kind    BLOB NOT NULL,
    key     BLOB NOT NULL,
    value   BLOB,
    version INTEGER NOT NULL,
    expires INTEGER,
    PRIMARY KEY (kind, key)
);

CREATE TABLE plugin_tables (sql_name TEXT NOT NULL PRIMARY KEY, plugin TEXT NOT NULL, definition TEXT NOT NULL);
