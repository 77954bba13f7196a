BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE cases (
	experiment_id VARCHAR(32) NOT NULL, 
	case_number INTEGER NOT NULL, 
	parameters JSON NOT NULL, 
	summary JSON NOT NULL, 
	PRIMARY KEY (experiment_id, case_number), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
INSERT INTO "cases" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,'{"problem.use_duration":1}','{"arm_names":["arm 0","arm 1","arm 2"],"regret_definition":"pseudo-regret against always using the best arm, where best means the highest mean","t":[1,2,3],"asymptotic_bound":[0.0,1.7481904637348908,2.7708163291381305],"solution":null,"comparisons":[{"a":"ucb1","b":"mli","difference":-1.5000000000000002,"ci95":[-1.5000000000000002,-1.5000000000000002],"crossings":[]}],"notes":[]}');
INSERT INTO "cases" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,'{"problem.use_duration":2}','{"arm_names":["arm 0","arm 1","arm 2"],"regret_definition":"pseudo-regret against always using the best arm, where best means the highest mean, with one gain for each use of 2 ticks","t":[1,2,3],"asymptotic_bound":[0.0,1.5666948492652113,2.4831525861583446],"solution":null,"comparisons":[{"a":"ucb1","b":"mli","difference":-0.8166666666666668,"ci95":[-1.5653502216664177,-0.06798311166691584],"crossings":[]}],"notes":[{"code":"unproved_bound","message":"With measures, the asymptotic bound charges each sample the cheaper of a use and a measure. This extension of Lai and Robbins'' theorem is our own, and is not proved."}]}');
INSERT INTO "cases" VALUES('1c099c9c2e4b482bbc762586b7257499',0,'{}','{"arm_names":["a","b"],"regret_definition":"pseudo-regret against always using the best arm, where best means the highest mean","t":[1,2,3],"asymptotic_bound":null,"solution":null,"comparisons":[],"notes":[{"code":"no_asymptotic_bound","message":"Lai and Robbins'' bound needs arms that are all of one of these types: bernoulli, gaussian, poisson, exponential."}]}');
INSERT INTO "cases" VALUES('515267dc7d8f46228916e2dcf5e649f5',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":1.5555555555555554,"optimal_value_error":0.0,"method":"indices","lower_is_better":false,"relaxation_bound":1.5555555555555556,"index_rule":{"optimal":true,"reason":"Arms rest, one is played at a time and switching is free: Gittins'' theorem holds."},"separated":null,"arms":[{"name":"arm 0","index":[1.0,0.14285714285714285],"index_error":null,"order":[0,1],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]},{"name":"arm 1","index":[0.3333333333333333,0.5],"index_error":null,"order":[1,0],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"notes":[]}');
INSERT INTO "cases" VALUES('829eb793210546d4b218132ccb170142',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":2.4146341463414633,"optimal_value_error":0.0,"method":"value_iteration","lower_is_better":false,"relaxation_bound":2.7499999999999996,"index_rule":{"optimal":false,"reason":"Arms move while they wait, so Whittle''s rule is a heuristic, even for average reward. No policy exceeds `relaxation_bound`."},"separated":null,"arms":[{"name":"arms 0–1","index":[0.7083333333333333,-0.9285714285714286],"index_error":null,"order":[0,1],"switching_index":null,"plain_index":null,"indexable":true,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"notes":[]}');
INSERT INTO "cases" VALUES('a6905c4d7cd447dd832b3622c7884490',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":1.9333333333333333,"optimal_value_error":0.0,"method":"indices","lower_is_better":false,"relaxation_bound":2.0,"index_rule":{"optimal":true,"reason":"Every arm has dominant controls, so Gittins on those is optimal."},"separated":null,"arms":[{"name":"arms 0–1","index":[1.0,0.7],"index_error":null,"order":[0,1],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":[0,1],"controls":[0,1],"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"notes":[]}');
INSERT INTO "cases" VALUES('2fb497abddc34577b9a4470b46cd98dd',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":1.3333333333333335,"optimal_value_error":0.0,"method":"indices","lower_is_better":true,"relaxation_bound":1.0,"index_rule":{"optimal":true,"reason":"This is a rested bandit with rewards (c − βPc)/(1 − β), so Gittins is optimal."},"separated":null,"arms":[{"name":"arms 0–1","index":[1.5,0.0],"index_error":null,"order":[0,1],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"notes":[]}');
INSERT INTO "cases" VALUES('ad10252c97634124a5840678a5b6488d',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":0.5607383746869021,"optimal_value_error":0.0,"method":"indices","lower_is_better":false,"relaxation_bound":null,"index_rule":{"optimal":true,"reason":"With unnormalised beliefs each cell is a rested arm whose rewards only fall, so its Gittins index is p·q and the highest is optimal."},"separated":null,"arms":[{"name":"cell 0","index":0.3,"index_error":null,"order":null,"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]},{"name":"cell 1","index":0.36000000000000004,"index_error":null,"order":null,"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"notes":[]}');
INSERT INTO "cases" VALUES('b48570cbf2e84a608aae40438e83bd75',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":null,"optimal_value_error":null,"method":null,"lower_is_better":false,"relaxation_bound":null,"index_rule":{"optimal":true,"reason":"A posterior changes only when its arm is played, so Gittins'' theorem holds."},"separated":null,"arms":[{"name":"arm 0","index":0.5590188345641841,"index_error":1.704033692232272e-9,"order":null,"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"notes":[{"code":"no_horizon","message":"Posteriors have infinitely many states, so exact values need a `horizon`."}]}');
INSERT INTO "cases" VALUES('18af10884b2f44c0a4d913df755ae489',0,'{}','{"arm_names":["arm 0","arm 1"],"regret_definition":"the discounted sum of V*(s) − Q*(s, a) over the actions taken, where V* is the optimal value","t":[1,2,3],"asymptotic_bound":null,"solution":{"optimal_value":1.5555555555555554,"optimal_value_error":0.0,"method":"indices","lower_is_better":false,"relaxation_bound":1.5555555555555556,"index_rule":{"optimal":true,"reason":"Arms rest, one is played at a time and switching is free: Gittins'' theorem holds."},"separated":null,"arms":[{"name":"arm 0","index":[1.0,0.14285714285714285],"index_error":null,"order":[0,1],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]},{"name":"arm 1","index":[0.3333333333333333,0.5],"index_error":null,"order":[1,0],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"notes":[]}');
INSERT INTO "cases" VALUES('e599a55f4dbc4c5e81d769c4d3892ed7',0,'{}','{"arm_names":["cell 0","cell 1"],"regret_definition":"the discounted reward''s shortfall against the optimal policy, on the same draws","t":[1,2,3],"asymptotic_bound":null,"solution":{"optimal_value":0.5607383746869021,"optimal_value_error":0.0,"method":"indices","lower_is_better":false,"relaxation_bound":null,"index_rule":{"optimal":true,"reason":"With unnormalised beliefs each cell is a rested arm whose rewards only fall, so its Gittins index is p·q and the highest is optimal."},"separated":null,"arms":[{"name":"cell 0","index":0.3,"index_error":null,"order":null,"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]},{"name":"cell 1","index":0.36000000000000004,"index_error":null,"order":null,"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"notes":[]}');
CREATE TABLE chunks (
	experiment_id VARCHAR(32) NOT NULL, 
	number INTEGER NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	merges BOOLEAN NOT NULL, 
	seconds DOUBLE NOT NULL, 
	crashes INTEGER DEFAULT '0' NOT NULL, 
	token VARCHAR(32), 
	expires_at DOUBLE, 
	share_done DOUBLE, 
	parts BLOB, 
	payload BLOB, 
	PRIMARY KEY (experiment_id, number), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
CREATE TABLE counters (
	name TEXT NOT NULL, 
	events BIGINT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "counters" VALUES('chunk 10.0',2,8.77538667799990435014e+00);
INSERT INTO "counters" VALUES('chunk 0.01',5,1.19838730001902149524e-02);
INSERT INTO "counters" VALUES('chunk 2.5',2,2.31533862200012663379e+00);
INSERT INTO "counters" VALUES('chunk 1.0',1,0.844102446999841);
CREATE TABLE dataset_readers (
	experiment_id VARCHAR(32) NOT NULL, 
	dataset_id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (experiment_id, dataset_id), 
	FOREIGN KEY(dataset_id) REFERENCES datasets (id), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
INSERT INTO "dataset_readers" VALUES('1c099c9c2e4b482bbc762586b7257499','917f8792466a4e698ab01722a595f9e8');
CREATE TABLE datasets (
	number INTEGER NOT NULL, 
	id VARCHAR(32) NOT NULL, 
	name TEXT, 
	created_at DOUBLE NOT NULL, 
	summary JSON NOT NULL, 
	packed BLOB NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (id)
);
INSERT INTO "datasets" VALUES(1,'917f8792466a4e698ab01722a595f9e8',NULL,1.79891268848400855064e+09,'{"columns":["a","b"],"rows":3,"means":[0.25,0.5833333333333334],"notes":[]}',X'000000000000E03F000000000000F03F000000000000D03F00000000000000000000000000000000000000000000E83F');
CREATE TABLE experiments (
	number INTEGER NOT NULL, 
	id VARCHAR(32) NOT NULL, 
	name TEXT, 
	folded_name TEXT, 
	status VARCHAR(16) NOT NULL, 
	error TEXT, 
	engine_version TEXT NOT NULL, 
	idempotency_key TEXT, 
	body_digest TEXT, 
	created_at DOUBLE NOT NULL, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	served_at DOUBLE NOT NULL, 
	chunks_left INTEGER NOT NULL, 
	total_seconds DOUBLE NOT NULL, 
	done_seconds DOUBLE NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (id), 
	UNIQUE (idempotency_key)
);
INSERT INTO "experiments" VALUES(1,'1eaa39a0b9984677b556b99eb3f83297',NULL,NULL,'succeeded',NULL,'0.1.0+ed2bb3c21bd8',NULL,NULL,1.79891268851599407194e+09,1.79891268857799315446e+09,1.79891269260098481171e+09,1.79891268857799315446e+09,1,2.157e-06,0.0);
INSERT INTO "experiments" VALUES(2,'1c099c9c2e4b482bbc762586b7257499',NULL,NULL,'succeeded',NULL,'0.1.0+ed2bb3c21bd8',NULL,NULL,1.79891269274200201033e+09,1.79891269275399160385e+09,1.79891269276199793816e+09,1.79891269275399160385e+09,1,6.59400000000000094477e-07,0.0);
INSERT INTO "experiments" VALUES(3,'515267dc7d8f46228916e2dcf5e649f5',NULL,NULL,'succeeded',NULL,'0.1.0+ed2bb3c21bd8',NULL,NULL,1.79891269277398729324e+09,1.79891269279000020025e+09,1798912694.10498,1.79891269279000020025e+09,1,1.49420272000000018894e-03,0.0);
INSERT INTO "experiments" VALUES(4,'829eb793210546d4b218132ccb170142',NULL,NULL,'succeeded',NULL,'0.1.0+ed2bb3c21bd8',NULL,NULL,1.79891269414698338506e+09,1.79891269415901303291e+09,1.79891269417100238799e+09,1.79891269415901303291e+09,1,0.00180659744,0.0);
INSERT INTO "experiments" VALUES(5,'a6905c4d7cd447dd832b3622c7884490',NULL,NULL,'succeeded',NULL,'0.1.0+ed2bb3c21bd8',NULL,NULL,1.79891269419699311249e+09,1.79891269420898246766e+09,1.79891269421401166911e+09,1.79891269420898246766e+09,1,1.91801752000000024986e-03,0.0);
INSERT INTO "experiments" VALUES(6,'2fb497abddc34577b9a4470b46cd98dd',NULL,NULL,'succeeded',NULL,'0.1.0+ed2bb3c21bd8',NULL,NULL,1.79891269423300170903e+09,1.79891269424398541447e+09,1.79891269425299763677e+09,1.79891269424398541447e+09,1,0.00136400248,0.0);
INSERT INTO "experiments" VALUES(7,'ad10252c97634124a5840678a5b6488d',NULL,NULL,'succeeded',NULL,'0.1.0+ed2bb3c21bd8',NULL,NULL,1.79891269426901054383e+09,1798912694.281,1798912694.29999,1798912694.281,1,0.0023316,0.0);
INSERT INTO "experiments" VALUES(8,'b48570cbf2e84a608aae40438e83bd75',NULL,NULL,'succeeded',NULL,'0.1.0+ed2bb3c21bd8',NULL,NULL,1.79891269431700849537e+09,1.79891269434400510787e+09,1.79891269519401049608e+09,1.79891269434400510787e+09,1,5.12236892330463283642e-05,0.0);
INSERT INTO "experiments" VALUES(9,'18af10884b2f44c0a4d913df755ae489',NULL,NULL,'succeeded',NULL,'0.1.0+ed2bb3c21bd8',NULL,NULL,1.79891269524800324441e+09,1.7989126952579810619e+09,1.79891270002701568605e+09,1.7989126952579810619e+09,1,2.87861021000000022462e-03,0.0);
INSERT INTO "experiments" VALUES(10,'e599a55f4dbc4c5e81d769c4d3892ed7',NULL,NULL,'succeeded',NULL,'0.1.0+ed2bb3c21bd8',NULL,NULL,1.79891270007300233839e+09,1.79891270008499169351e+09,1.79891270111701202395e+09,1.79891270008499169351e+09,1,0.00466365,0.0);
CREATE TABLE final_regrets (
	experiment_id VARCHAR(32) NOT NULL, 
	case_number INTEGER NOT NULL, 
	policy_number INTEGER NOT NULL, 
	page INTEGER NOT NULL, 
	packed BLOB NOT NULL, 
	PRIMARY KEY (experiment_id, case_number, policy_number, page), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
INSERT INTO "final_regrets" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,0,0,X'CECCCCCCCCCCEC3FCECCCCCCCCCCEC3FCECCCCCCCCCCEC3F');
INSERT INTO "final_regrets" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,1,0,X'343333333333034034333333333303403433333333330340');
INSERT INTO "final_regrets" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,0,0,X'9C9999999999B93F676666666666E63F676666666666D63F');
INSERT INTO "final_regrets" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,1,0,X'343333333333F33F343333333333F33F343333333333F33F');
INSERT INTO "final_regrets" VALUES('1c099c9c2e4b482bbc762586b7257499',0,0,0,X'565555555555D53F565555555555D53F565555555555E53F');
INSERT INTO "final_regrets" VALUES('18af10884b2f44c0a4d913df755ae489',0,0,0,X'000000000000000000000000000000000000000000000000');
INSERT INTO "final_regrets" VALUES('e599a55f4dbc4c5e81d769c4d3892ed7',0,0,0,X'000000000000000000000000000000000000000000000000');
CREATE TABLE policies (
	experiment_id VARCHAR(32) NOT NULL, 
	case_number INTEGER NOT NULL, 
	policy_number INTEGER NOT NULL, 
	label TEXT NOT NULL, 
	runs BIGINT NOT NULL, 
	summary JSON NOT NULL, 
	PRIMARY KEY (experiment_id, case_number, policy_number), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
INSERT INTO "policies" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,0,'ucb1',3,'{"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.9000000000000001,"stderr":0.0,"sd":0.0,"median":0.9000000000000001,"max":0.9000000000000001},"uses":[1.0,1.0,1.0],"measures":[0.0,0.0,0.0],"notes":[]}');
INSERT INTO "policies" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,1,'mli',3,'{"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":2.4000000000000004,"stderr":0.0,"sd":0.0,"median":2.4000000000000004,"max":2.4000000000000004},"uses":[0.0,0.0,0.0],"measures":[1.0,1.0,1.0],"notes":[]}');
INSERT INTO "policies" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,0,'ucb1',3,'{"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.3833333333333334,"stderr":0.17400510848184253,"sd":0.3013856886670854,"median":0.35000000000000003,"max":0.7000000000000001},"uses":[0.3333333333333333,1.0,0.6666666666666666],"measures":[0.0,0.0,0.0],"notes":[]}');
INSERT INTO "policies" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,1,'mli',3,'{"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":1.2000000000000002,"stderr":0.0,"sd":0.0,"median":1.2000000000000002,"max":1.2000000000000002},"uses":[0.0,0.0,0.0],"measures":[1.0,1.0,1.0],"notes":[]}');
INSERT INTO "policies" VALUES('1c099c9c2e4b482bbc762586b7257499',0,0,'ucb1',3,'{"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.4444444444444445,"stderr":0.11111111111111113,"sd":0.1924500897298753,"median":0.33333333333333337,"max":0.6666666666666667},"uses":[1.3333333333333333,1.6666666666666667],"measures":[0.0,0.0],"notes":[]}');
INSERT INTO "policies" VALUES('18af10884b2f44c0a4d913df755ae489',0,0,'myopic',3,'{"value":1.5555555555555556,"gap":0.0,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.0,"stderr":0.0,"sd":0.0,"median":0.0,"max":0.0},"uses":[2.0,1.0],"measures":null,"notes":[]}');
INSERT INTO "policies" VALUES('e599a55f4dbc4c5e81d769c4d3892ed7',0,0,'myopic',3,'{"value":0.5607383746869021,"gap":0.0,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":null,"found":[],"plan":{"cells":[[1],[0],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[0]],"modes":[[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0]],"found":[0.36,0.66,0.81,0.885,0.9225,0.9585,0.97725,0.986625,0.9913125,0.9949125,0.99725625,0.998428125,0.9990140625,0.9993740625,0.99966703125,0.999813515625,0.9998867578125,0.99992337890625,0.99995937890625,0.999977689453125,0.9999868447265625,0.9999914223632812,0.9999950223632813,0.9999973111816406,0.9999984555908203,0.9999990277954102,0.9999993877954102,0.999999673897705,0.9999998169488525,0.9999998884744262,0.9999999244744263,0.9999999602372132,0.9999999781186065,0.9999999870593033,0.9999999915296517,0.9999999951296517,0.9999999973648258,0.9999999984824129,0.9999999990412064,0.9999999994012064,0.9999999996806033,0.9999999998203016,0.9999999998901508,0.9999999999261509,0.9999999999610754,0.9999999999785377,0.9999999999872689,0.9999999999916345,0.9999999999952345,0.9999999999974172,0.9999999999985086,0.9999999999990543,0.9999999999994144,0.9999999999996871,0.9999999999998236,0.9999999999998918,0.9999999999999278,0.9999999999999619,0.9999999999999789,0.9999999999999875,0.9999999999999918,0.9999999999999953,0.9999999999999974,0.9999999999999986,0.9999999999999991,0.9999999999999994,0.9999999999999997,0.9999999999999998,0.9999999999999999,0.9999999999999999,1.0,1.0,1.0,1.0]},"final_regret":{"mean":0.0,"stderr":0.0,"sd":0.0,"median":0.0,"max":0.0},"uses":[1.3333333333333333,1.0],"measures":null,"notes":[]}');
CREATE TABLE series (
	experiment_id VARCHAR(32) NOT NULL, 
	case_number INTEGER NOT NULL, 
	policy_number INTEGER NOT NULL, 
	t BIGINT NOT NULL, 
	regret_mean DOUBLE, 
	regret_stderr DOUBLE, 
	regret_q05 DOUBLE, 
	regret_median DOUBLE, 
	regret_q95 DOUBLE, 
	reward_mean DOUBLE, 
	reward_stderr DOUBLE, 
	best_arm_rate DOUBLE, 
	found DOUBLE, 
	PRIMARY KEY (experiment_id, case_number, policy_number, t)
)
 WITHOUT ROWID

;
INSERT INTO "series" VALUES('18af10884b2f44c0a4d913df755ae489',0,0,1,0.0,0.0,0.0,0.0,0.0,1.0,0.0,1.0,NULL);
INSERT INTO "series" VALUES('18af10884b2f44c0a4d913df755ae489',0,0,2,0.0,0.0,0.0,0.0,0.0,1.375,0.125,1.0,NULL);
INSERT INTO "series" VALUES('18af10884b2f44c0a4d913df755ae489',0,0,3,0.0,0.0,0.0,0.0,0.0,1.52083333333333325931e+00,1.45833333333333314829e-01,1.0,NULL);
INSERT INTO "series" VALUES('1c099c9c2e4b482bbc762586b7257499',0,0,1,1.1111111111111111882e-01,1.11111111111111132698e-01,0.0,0.0,0.3,8.3333333333333337034e-01,1.6666666666666668517e-01,6.66666666666666629659e-01,NULL);
INSERT INTO "series" VALUES('1c099c9c2e4b482bbc762586b7257499',0,0,2,3.3333333333333337034e-01,0.0,3.3333333333333337034e-01,3.3333333333333337034e-01,3.3333333333333337034e-01,1.0,0.25,3.33333333333333314829e-01,NULL);
INSERT INTO "series" VALUES('1c099c9c2e4b482bbc762586b7257499',0,0,3,4.44444444444444475283e-01,1.11111111111111132698e-01,3.3333333333333337034e-01,3.3333333333333337034e-01,6.33333333333333414749e-01,1.5,0.5,6.66666666666666629659e-01,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,0,1,2.33333333333333364789e-01,2.33333333333333364789e-01,0.0,0.0,0.63,6.66666666666666740681e-01,3.3333333333333337034e-01,6.66666666666666629659e-01,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,0,2,5.33333333333333436954e-01,1.6666666666666668517e-01,2.50000000000000055511e-01,7.00000000000000066613e-01,7.00000000000000066613e-01,1.0,0.0,3.33333333333333314829e-01,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,0,3,9.00000000000000133226e-01,0.0,9.00000000000000133226e-01,9.00000000000000133226e-01,9.00000000000000133226e-01,1.0,0.0,0.0,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,1,1,0.8,0.0,0.8,0.8,0.8,0.0,0.0,6.66666666666666629659e-01,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,1,2,1.6,0.0,1.6,1.6,1.6,0.0,0.0,3.33333333333333314829e-01,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',0,1,3,2.40000000000000035527e+00,0.0,2.40000000000000035527e+00,2.40000000000000035527e+00,2.40000000000000035527e+00,0.0,0.0,0.0,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,0,1,1.16666666666666682394e-01,1.16666666666666682394e-01,0.0,0.0,0.315,3.3333333333333337034e-01,1.6666666666666668517e-01,6.66666666666666629659e-01,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,0,2,2.33333333333333364789e-01,2.33333333333333364789e-01,0.0,0.0,0.63,6.66666666666666740681e-01,3.3333333333333337034e-01,6.66666666666666629659e-01,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,0,3,3.83333333333333414749e-01,1.74005108481842529766e-01,1.25000000000000027755e-01,3.50000000000000033306e-01,0.665,8.3333333333333337034e-01,1.6666666666666668517e-01,3.33333333333333314829e-01,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,1,1,0.4,0.0,0.4,0.4,0.4,0.0,0.0,6.66666666666666629659e-01,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,1,2,0.8,0.0,0.8,0.8,0.8,0.0,0.0,3.33333333333333314829e-01,NULL);
INSERT INTO "series" VALUES('1eaa39a0b9984677b556b99eb3f83297',1,1,3,1.20000000000000017763e+00,0.0,1.20000000000000017763e+00,1.20000000000000017763e+00,1.20000000000000017763e+00,0.0,0.0,0.0,NULL);
INSERT INTO "series" VALUES('e599a55f4dbc4c5e81d769c4d3892ed7',0,0,1,0.0,0.0,0.0,0.0,0.0,0.0,0.0,NULL,0.36);
INSERT INTO "series" VALUES('e599a55f4dbc4c5e81d769c4d3892ed7',0,0,2,0.0,0.0,0.0,0.0,0.0,3.3333333333333337034e-01,1.6666666666666668517e-01,NULL,0.66);
INSERT INTO "series" VALUES('e599a55f4dbc4c5e81d769c4d3892ed7',0,0,3,0.0,0.0,0.0,0.0,0.0,4.1666666666666668517e-01,8.33333333333333425851e-02,NULL,0.81);
CREATE TABLE specs (
	experiment_id VARCHAR(32) NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (experiment_id), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
INSERT INTO "specs" VALUES('1eaa39a0b9984677b556b99eb3f83297','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":{"problem.use_duration":[1,2]},"mode":"simulate","problem":{"type":"stochastic","arms":[{"type":"bernoulli","name":null,"copies":1,"p":0.6},{"type":"bernoulli","name":null,"copies":1,"p":0.8},{"type":"bernoulli","name":null,"copies":1,"p":0.1}],"use_duration":1,"plays":1,"switching_cost":0.0,"delay":0,"batch":1,"changes":[],"reward_range":null,"objective":"maximize"},"policies":[{"type":"ucb1","label":null,"window":null,"forgetting":null,"alpha":2.0},{"type":"mli","label":null,"d1":5,"d2":5.0,"schedule":"growing_gap"}],"horizon":3}');
INSERT INTO "specs" VALUES('1c099c9c2e4b482bbc762586b7257499','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","problem":{"type":"stochastic","arms":[{"type":"trace","name":null,"copies":1,"dataset":"917f8792466a4e698ab01722a595f9e8","column":"a","wrap":false,"block":null},{"type":"trace","name":null,"copies":1,"dataset":"917f8792466a4e698ab01722a595f9e8","column":"b","wrap":false,"block":null}],"use_duration":1,"plays":1,"switching_cost":0.0,"delay":0,"batch":1,"changes":[],"reward_range":null,"objective":"maximize"},"policies":[{"type":"ucb1","label":null,"window":null,"forgetting":null,"alpha":2.0}],"horizon":3}');
INSERT INTO "specs" VALUES('515267dc7d8f46228916e2dcf5e649f5','{"name":null,"runs":100,"seed":7743069467427208,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"markov","discount":0.5,"plays":1,"switching_cost":0.0,"arms":[{"transitions":[[0.5,0.5],[0.25,0.75]],"rewards":[1.0,0.0],"name":null,"copies":1,"start":0,"terminal_rewards":null},{"transitions":[[0.0,1.0],[1.0,0.0]],"rewards":[0.25,0.5],"name":null,"copies":1,"start":0,"terminal_rewards":null}],"arrivals":[]},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('829eb793210546d4b218132ccb170142','{"name":null,"runs":100,"seed":3723163530833875,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"restless","plays":1,"switching_cost":0.0,"discount":0.5,"arms":[{"name":null,"copies":2,"start":0,"active":{"transitions":[[0.5,0.5],[0.25,0.75]],"rewards":[1.0,0.0]},"passive":{"transitions":[[0.0,1.0],[1.0,0.0]],"rewards":[0.25,0.5]}}]},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('a6905c4d7cd447dd832b3622c7884490','{"name":null,"runs":100,"seed":2974478280602334,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"superprocess","discount":0.5,"arms":[{"name":null,"copies":2,"start":0,"controls":[{"transitions":[[0.5,0.5],[0.25,0.75]],"rewards":[1.0,0.0]},{"transitions":[[0.0,1.0],[1.0,0.0]],"rewards":[0.25,0.5]}]}]},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('2fb497abddc34577b9a4470b46cd98dd','{"name":null,"runs":100,"seed":8384721338038215,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"tax","discount":0.5,"arms":[{"name":null,"copies":2,"start":0,"transitions":[[0.5,0.5],[0.25,0.75]],"costs":[1.0,0.0]}]},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('ad10252c97634124a5840678a5b6488d','{"name":null,"runs":100,"seed":3438372259496665,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"search","discount":0.5,"prior":[0.6,0.4],"detection":[0.5,0.9],"modes":null,"sensors":1,"switching_cost":0.0,"movement":null},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('b48570cbf2e84a608aae40438e83bd75','{"name":null,"runs":100,"seed":2949009347950542,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"bayesian","arms":[{"type":"beta","name":null,"copies":1,"alpha":1.0,"beta":1.0}],"discount":0.5,"table_depth":null},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('18af10884b2f44c0a4d913df755ae489','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","method":{"index":"offline","optimum":"auto"},"problem":{"type":"markov","discount":0.5,"plays":1,"switching_cost":0.0,"arms":[{"transitions":[[0.5,0.5],[0.25,0.75]],"rewards":[1.0,0.0],"name":null,"copies":1,"start":0,"terminal_rewards":null},{"transitions":[[0.0,1.0],[1.0,0.0]],"rewards":[0.25,0.5],"name":null,"copies":1,"start":0,"terminal_rewards":null}],"arrivals":[]},"policies":[{"type":"myopic","label":null}],"horizon":3}');
INSERT INTO "specs" VALUES('e599a55f4dbc4c5e81d769c4d3892ed7','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","method":{"index":"offline","optimum":"auto"},"problem":{"type":"search","discount":0.5,"prior":[0.6,0.4],"detection":[0.5,0.9],"modes":null,"sensors":1,"switching_cost":0.0,"movement":null},"policies":[{"type":"myopic","label":null}],"horizon":3}');
CREATE TABLE workers (
	id VARCHAR(32) NOT NULL, 
	engine_version TEXT NOT NULL, 
	host TEXT NOT NULL, 
	slots INTEGER NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX ix_experiments_status ON experiments (status);
CREATE INDEX ix_chunks_state ON chunks (state, experiment_id, number);
CREATE INDEX ix_dataset_readers_dataset_id ON dataset_readers (dataset_id);
CREATE VIEW regret_series AS
SELECT experiment_id, case_number, label AS policy, t,
       regret_mean, regret_stderr, regret_q05, regret_median, regret_q95,
       reward_mean, reward_stderr, best_arm_rate, found
FROM series
JOIN policies USING (experiment_id, case_number, policy_number)
JOIN experiments ON experiments.id = experiment_id
WHERE status = 'succeeded';
COMMIT;
