PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE jobs (
  number  INTEGER PRIMARY KEY AUTOINCREMENT,
  id      TEXT NOT NULL,  -- The coordinator's name for it.
  at      INTEGER NOT NULL,
  analyst TEXT NOT NULL,
  request TEXT NOT NULL,
  reads   TEXT NOT NULL,
  approval INTEGER NOT NULL DEFAULT 0  -- 0: not asked for; 1: waiting; 2: given; 3: denied.
);
INSERT INTO jobs VALUES(1,'1',1799073440,'admin','y ~ x from t','t(y, x)',0);
INSERT INTO jobs VALUES(2,'2',1799073440,'admin','y ~ x from t where (k > 1)','t(y, x, k)',0);
INSERT INTO jobs VALUES(3,'bandit-2795deae54cd-0',1799073440,'admin','the local bandit shop: t.k ~ t.x from t, context','t(k, x)',0);
CREATE TABLE events (
  job   INTEGER NOT NULL REFERENCES jobs,
  at    INTEGER NOT NULL,
  what  TEXT NOT NULL,
  bytes INTEGER NOT NULL,
  times INTEGER NOT NULL DEFAULT 1  -- A bandit is one job, whose events of one kind are added up.
);
INSERT INTO events VALUES(1,1799073440,'sent whether each column holds numbers or text',24,1);
INSERT INTO events VALUES(1,1799073440,'sent no names of levels',6,1);
INSERT INTO events VALUES(1,1799073440,'sent an acknowledgement',2,1);
INSERT INTO events VALUES(1,1799073440,'sent public keys for a masked sum',527,1);
INSERT INTO events VALUES(1,1799073440,'sent sealed shares of the masks, for a sum over 1 owner',4,1);
INSERT INTO events VALUES(1,1799073440,'sent 18 counts and 6 sums, masked',1548,1);
INSERT INTO events VALUES(1,1799073440,'sent confirmation that the total is over 1 owner',4,1);
INSERT INTO events VALUES(1,1799073440,'sent shares that open the total of the counts',40,1);
INSERT INTO events VALUES(1,1799073440,'sent shares that open the total of the sums',40,1);
INSERT INTO events VALUES(2,1799073440,'refused by filter_on: t.k may not pick rows',84,1);
INSERT INTO events VALUES(3,1799073441,'sent an acknowledgement',6,3);
INSERT INTO events VALUES(3,1799073443,'sent the number of a batch',48,12);
INSERT INTO events VALUES(3,1799073443,'sent public keys for a masked sum',6325,12);
INSERT INTO events VALUES(3,1799073443,'sent sealed shares of the masks, for a sum over 1 owner',48,12);
INSERT INTO events VALUES(3,1799073443,'sent 3 counts and 10 sums, masked',10128,12);
INSERT INTO events VALUES(3,1799073443,'sent confirmation that the total is over 1 owner',48,12);
INSERT INTO events VALUES(3,1799073443,'sent shares that open the total of the counts',480,12);
INSERT INTO events VALUES(3,1799073441,'sent shares that open the total of the sums',80,2);
CREATE TABLE rounds (round BLOB PRIMARY KEY) WITHOUT ROWID;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('jobs',3);
CREATE INDEX events_of_job ON events (job);
CREATE INDEX waiting_jobs ON jobs (number) WHERE approval = 1;
CREATE INDEX jobs_by_id ON jobs (id);
COMMIT;
PRAGMA user_version = 1;
