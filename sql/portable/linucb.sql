-- LinUCB (Abbasi-Yadkori et al. 2011) in plain SQL, for any SQLite from 3.35 on that has its maths functions.
--
--   1. Fill `arms`, with a value for every arm and feature.
--   2. INSERT INTO settings (gamma, delta, noise) VALUES (0.01, 0.001, 0.01);
--   3. SELECT arm FROM best;  and then  INSERT INTO pulls (arm, reward) VALUES (...);  and again.
--
-- Sherman-Morrison changes A⁻¹ by a multiple of uu', where u = A⁻¹x. So a pull moves every arm's mean and variance by
-- way of one dot product with u, and costs arms × features, where scoring afresh would cost arms × features².

CREATE TABLE arms (
  arm     NOT NULL,
  feature INTEGER NOT NULL,
  value   REAL NOT NULL CHECK (typeof(value) = 'real'),
  PRIMARY KEY (arm, feature)
) WITHOUT ROWID;

CREATE TABLE settings (
  only_row INTEGER PRIMARY KEY DEFAULT 1 CHECK (only_row = 1),
  gamma    REAL NOT NULL CHECK (gamma > 0),
  delta    REAL NOT NULL CHECK (delta > 0 AND delta < 1),
  noise    REAL NOT NULL CHECK (noise >= 0),
  features INTEGER,
  longest  REAL  -- The largest squared norm of an arm.
);

CREATE TABLE pulls (t INTEGER PRIMARY KEY, arm NOT NULL, reward REAL NOT NULL CHECK (typeof(reward) = 'real'));

CREATE TABLE inverse (i INTEGER, j INTEGER, value REAL, PRIMARY KEY (i, j)) WITHOUT ROWID;
CREATE TABLE b (i INTEGER PRIMARY KEY, value REAL);
-- For each arm, x'θ and x'A⁻¹x.
CREATE TABLE scores (arm PRIMARY KEY, mean REAL, variance REAL) WITHOUT ROWID;
-- For the last pull: u / √(1 + x'u), and the reward's surprise over the same root.
CREATE TABLE u (i INTEGER PRIMARY KEY, value REAL);
CREATE TABLE surprise (value REAL);

CREATE VIEW theta AS
SELECT inverse.i AS feature, sum(inverse.value * b.value) AS value FROM inverse JOIN b ON b.i = inverse.j GROUP BY inverse.i;

-- Before the first pull it is NULL, so that all arms tie.
CREATE VIEW omega AS
SELECT noise * sqrt(features * ln((1 + t * longest / gamma) / delta)) + sqrt(gamma) * ln(t) AS value
FROM settings, (SELECT max(t) AS t FROM pulls);

CREATE VIEW best AS
SELECT arm, mean + (SELECT value FROM omega) * sqrt(max(variance, 0)) AS score FROM scores ORDER BY score DESC, random() LIMIT 1;

CREATE TRIGGER start AFTER INSERT ON settings BEGIN
  INSERT INTO b SELECT DISTINCT feature, 0 FROM arms;
  INSERT INTO u SELECT * FROM b;
  INSERT INTO surprise VALUES (0);
  INSERT INTO inverse SELECT p.i, q.i, (p.i = q.i) / NEW.gamma FROM b AS p, b AS q;
  INSERT INTO scores SELECT arm, 0, sum(value * value) / NEW.gamma FROM arms GROUP BY arm;
  SELECT RAISE(ABORT, 'fill arms first, with a value for every arm and feature')
  WHERE NOT EXISTS (SELECT 1 FROM arms) OR (SELECT count(*) FROM arms) != (SELECT count(*) FROM scores) * (SELECT count(*) FROM b);
  UPDATE settings SET features = (SELECT count(*) FROM b), longest = (SELECT max(variance) FROM scores) * gamma;
END;

CREATE TRIGGER learn AFTER INSERT ON pulls BEGIN
  SELECT RAISE(ABORT, 'there is no such arm') WHERE NOT EXISTS (SELECT 1 FROM scores WHERE arm = NEW.arm);
  UPDATE surprise SET value = (SELECT (NEW.reward - mean) / sqrt(1 + variance) FROM scores WHERE arm = NEW.arm);
  UPDATE u SET value = (
    SELECT sum(inverse.value * x.value) FROM inverse JOIN arms AS x ON x.arm = NEW.arm AND x.feature = inverse.j
    WHERE inverse.i = u.i
  ) / (SELECT sqrt(1 + variance) FROM scores WHERE arm = NEW.arm);
  UPDATE inverse SET value = value - (SELECT value FROM u WHERE u.i = inverse.i) * (SELECT value FROM u WHERE u.i = inverse.j);
  UPDATE b SET value = value + NEW.reward * (SELECT value FROM arms WHERE arm = NEW.arm AND feature = b.i);
  UPDATE scores SET (mean, variance) = (
    SELECT mean + (SELECT value FROM surprise) * sum(x.value * u.value), variance - pow(sum(x.value * u.value), 2)
    FROM arms AS x JOIN u ON u.i = x.feature WHERE x.arm = scores.arm
  );
END;
