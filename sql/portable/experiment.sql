-- The experiment of "Implementing Linear Bandits in Off-the-Shelf SQLite", after linucb.sql: a reward is ⟨x, θ⟩ plus
-- noise that is uniform in [−R, R]. Fill `truth` with θ, and then  INSERT INTO experiment (rounds) VALUES (100);

CREATE TABLE truth (feature INTEGER PRIMARY KEY, value REAL NOT NULL);

CREATE VIEW experiment (rounds) AS SELECT count(*) FROM pulls;
CREATE VIEW one_round (t) AS SELECT max(t) FROM pulls;

CREATE TRIGGER play_all INSTEAD OF INSERT ON experiment BEGIN
  INSERT INTO one_round SELECT t FROM (
    WITH RECURSIVE clock (t) AS (SELECT 1 WHERE NEW.rounds > 0 UNION ALL SELECT t + 1 FROM clock WHERE t < NEW.rounds)
    SELECT t FROM clock
  );
END;

CREATE TRIGGER play_one INSTEAD OF INSERT ON one_round BEGIN
  INSERT INTO pulls (arm, reward)
  SELECT best.arm, (SELECT sum(x.value * truth.value) FROM arms AS x JOIN truth USING (feature) WHERE x.arm = best.arm)
                   + (SELECT noise FROM settings) * (random() / 9223372036854775808.0)
  FROM best;
END;
