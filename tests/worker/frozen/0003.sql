BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE cases (
	experiment_id VARCHAR(32) NOT NULL, 
	case_number INTEGER NOT NULL, 
	parameters JSON NOT NULL, 
	summary JSON NOT NULL, 
	PRIMARY KEY (experiment_id, case_number), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
INSERT INTO "cases" VALUES('be2636a9370143529e8f820cd5188b46',0,'{}','{"arm_names":["arm 0","arm 1"],"regret_definition":"The mean reward of the best arm for each context, less that of the arm taken.","t":[1,2,3],"asymptotic_bound":null,"solution":null,"comparisons":[{"a":"ucb1","b":"lin_ucb","difference":1.3263249291060855,"ci95":[-0.935302093317425,3.587951951529596],"p_value":0.1276675684969217,"clear":false,"crossings":[]}],"ranking":{"order":["lin_ucb","ucb1"],"tied":["lin_ucb","ucb1"],"by":"regret","lower_is_better":true},"answer":null,"arm_differences":[],"notes":[]}');
INSERT INTO "cases" VALUES('46e4312f727a45478f16d017bc642e9c',0,'{}','{"arm_names":["arm 0","arm 1","arm 2"],"regret_definition":"The mean reward of the best arm, less that of the arm taken.","t":[1,2,3],"asymptotic_bound":null,"solution":null,"comparisons":[{"a":"ucb1","b":"lin_ucb","difference":-0.011478952632671291,"ci95":[-2.0552495292478605,2.032291623982518],"p_value":0.9829144870867444,"clear":false,"crossings":[{"t":3,"leader":"ucb1"}]}],"ranking":{"order":["ucb1","lin_ucb"],"tied":["ucb1","lin_ucb"],"by":"regret","lower_is_better":true},"answer":null,"arm_differences":[],"notes":[]}');
INSERT INTO "cases" VALUES('6801ec42c31f43f09249cee4373b0961',0,'{}','{"arm_names":["0","0.25","0.5"],"regret_definition":"The number of rows on which the arm taken was not the label.","t":[1,2,3],"asymptotic_bound":null,"solution":null,"comparisons":[{"a":"ucb1","b":"lin_ucb","difference":0.6666666666666666,"ci95":[-0.7675509099164876,2.100884243249821],"p_value":0.183503419072274,"clear":false,"crossings":[]}],"ranking":{"order":["lin_ucb","ucb1"],"tied":["lin_ucb","ucb1"],"by":"regret","lower_is_better":true},"answer":null,"arm_differences":[],"notes":[{"code":"one_file","message":"All runs play this file''s rows, so verdicts hold for this file, not for the next."},{"code":"features_taken","message":"The features are `b`."}]}');
INSERT INTO "cases" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,'{}','{"arm_names":["0","0.25","0.5"],"regret_definition":null,"t":[1,2,3],"asymptotic_bound":null,"solution":null,"comparisons":[],"ranking":null,"answer":"No winner: the evidence can''t support an estimate for ucb1 or lin_ucb. The notes say why.","arm_differences":[],"notes":[{"code":"replay","message":"A replay keeps rows at the least propensity, 0.333 (the rarest action''s share): about 1 of 3. A policy that learns is judged on that many events, its learning included. Intervals and verdicts go by the log''s own uncertainty, which more runs don''t shrink."}]}');
INSERT INTO "cases" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,'{"problem.use_duration":1}','{"arm_names":["arm 0","arm 1","arm 2"],"regret_definition":"pseudo-regret against always using the best arm, where best means the highest mean","t":[1,2,3],"asymptotic_bound":[0.0,1.7481904637348908,2.7708163291381305],"solution":null,"comparisons":[{"a":"ucb1","b":"mli","difference":-1.5000000000000002,"ci95":[-1.5000000000000002,-1.5000000000000002],"p_value":0.0,"clear":true,"crossings":[]}],"ranking":{"order":["ucb1","mli"],"tied":["ucb1"],"by":"regret","lower_is_better":true},"answer":null,"arm_differences":[],"notes":[]}');
INSERT INTO "cases" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,'{"problem.use_duration":2}','{"arm_names":["arm 0","arm 1","arm 2"],"regret_definition":"pseudo-regret against always using the best arm, where best means the highest mean, with one gain for each use of 2 ticks","t":[1,2,3],"asymptotic_bound":[0.0,1.5666948492652113,2.4831525861583446],"solution":null,"comparisons":[{"a":"ucb1","b":"mli","difference":-0.8166666666666668,"ci95":[-1.5653502216664177,-0.06798311166691584],"p_value":0.042523043124436354,"clear":true,"crossings":[]}],"ranking":{"order":["ucb1","mli"],"tied":["ucb1"],"by":"regret","lower_is_better":true},"answer":null,"arm_differences":[],"notes":[{"code":"unproved_bound","message":"With measures, the asymptotic bound charges each sample the cheaper of a use and a measure. This extension of Lai and Robbins'' theorem is our own, and is not proved."}]}');
INSERT INTO "cases" VALUES('0f78356baee14b04a920c12727d926be',0,'{}','{"arm_names":["a","b"],"regret_definition":"regret on the run''s path against always using the best arm, where best means the highest mean, so it is negative for a policy that profits from good spells","t":[1,2,3],"asymptotic_bound":null,"solution":null,"comparisons":[],"ranking":{"order":["ucb1"],"tied":["ucb1"],"by":"regret","lower_is_better":true},"answer":null,"arm_differences":[],"notes":[{"code":"verdicts_for_this_file","message":"Verdicts hold for this file. Errors and intervals show how runs on it differ, and not how another file would."},{"code":"few_trace_starts","message":"The 3 runs have only 1 rows to start from, so they repeat one another, and errors and intervals say nothing about other stretches of time. Set `block` on the trace arms to resample them."},{"code":"reward_range","message":"Policies that need bounds take the range 0 to 1. The wider it is, the longer they explore."},{"code":"no_asymptotic_bound","message":"Lai and Robbins'' bound needs arms that are all of one of these types: bernoulli, gaussian, poisson, exponential."}]}');
INSERT INTO "cases" VALUES('7dfea79e50e741dba8f578460234a1b2',0,'{}','{"arm_names":["arm 0","arm 1","arm 2"],"regret_definition":"pseudo-regret against always using the best arm, where best means the highest mean","t":[1,2,3],"asymptotic_bound":[0.0,1.7481904637348908,2.7708163291381305],"solution":null,"comparisons":[],"ranking":null,"answer":null,"arm_differences":[],"notes":[{"code":"designs_not_ranked","message":"Once a run stops, the rest of its horizon goes to the winner, or else to the control, at that arm''s mean. So regret rewards reckless stopping, and no design is called best: read it beside power, false positives and the stopping time."}]}');
INSERT INTO "cases" VALUES('6b896602d6b94548a14eea86596e56e8',0,'{}','{"arm_names":["arm 0","arm 1","arm 2"],"regret_definition":"pseudo-regret against always using the 2 best arms, where best means the highest mean; players who collide gain nothing","t":[1,2,3],"asymptotic_bound":null,"solution":null,"comparisons":[],"ranking":{"order":["mc_top_m"],"tied":["mc_top_m"],"by":"regret","lower_is_better":true},"answer":null,"arm_differences":[],"notes":[]}');
INSERT INTO "cases" VALUES('e9f98a9b155844f385fd6acd70128e33',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":1.5555555555555554,"optimal_value_error":0.0,"method":"indices","lower_is_better":false,"relaxation_bound":1.5555555555555556,"horizon_bound":null,"index_rule":{"optimal":true,"reason":"Arms rest, one is played at a time and switching is free: Gittins'' theorem holds."},"separated":null,"arms":[{"name":"arm 0","index":[1.0,0.14285714285714285],"index_error":null,"order":[0,1],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]},{"name":"arm 1","index":[0.3333333333333333,0.5],"index_error":null,"order":[1,0],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"ranking":null,"answer":null,"arm_differences":[],"notes":[]}');
INSERT INTO "cases" VALUES('540367241b424b6781751f000af63b83',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":2.4146341463414633,"optimal_value_error":0.0,"method":"value_iteration","lower_is_better":false,"relaxation_bound":2.7499999999999996,"horizon_bound":null,"index_rule":{"optimal":false,"reason":"Arms move while they wait, so Whittle''s rule is a heuristic, even for average reward. No policy''s long-run value exceeds `relaxation_bound`."},"separated":null,"arms":[{"name":"arms 0–1","index":[0.7083333333333333,-0.9285714285714286],"index_error":null,"order":[0,1],"switching_index":null,"plain_index":null,"indexable":true,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"ranking":null,"answer":null,"arm_differences":[],"notes":[]}');
INSERT INTO "cases" VALUES('ea78faf195784affa089875975f18705',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":1.9333333333333333,"optimal_value_error":0.0,"method":"indices","lower_is_better":false,"relaxation_bound":2.0,"horizon_bound":null,"index_rule":{"optimal":true,"reason":"Every arm has dominant controls, so Gittins on those is optimal."},"separated":null,"arms":[{"name":"arms 0–1","index":[1.0,0.7],"index_error":null,"order":[0,1],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":[0,1],"controls":[0,1],"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"ranking":null,"answer":null,"arm_differences":[],"notes":[]}');
INSERT INTO "cases" VALUES('6fdf49703cec42288cca931988275577',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":1.3333333333333335,"optimal_value_error":0.0,"method":"indices","lower_is_better":true,"relaxation_bound":1.0,"horizon_bound":null,"index_rule":{"optimal":true,"reason":"This is a rested bandit with rewards (c − βPc)/(1 − β), so Gittins is optimal."},"separated":null,"arms":[{"name":"arms 0–1","index":[1.5,0.0],"index_error":null,"order":[0,1],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"ranking":null,"answer":null,"arm_differences":[],"notes":[]}');
INSERT INTO "cases" VALUES('54abfd2140ea4ca19321017b083af67b',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":0.5607383746869021,"optimal_value_error":0.0,"method":"indices","lower_is_better":false,"relaxation_bound":null,"horizon_bound":null,"index_rule":{"optimal":true,"reason":"With unnormalised beliefs each cell is a rested arm whose rewards only fall, so its Gittins index is p·q and the highest is optimal."},"separated":null,"arms":[{"name":"cell 0","index":0.3,"index_error":null,"order":null,"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]},{"name":"cell 1","index":0.36000000000000004,"index_error":null,"order":null,"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"ranking":null,"answer":null,"arm_differences":[],"notes":[]}');
INSERT INTO "cases" VALUES('fd4f5c4177844fdc91faaaf13f94fca3',0,'{}','{"arm_names":[],"regret_definition":null,"t":null,"asymptotic_bound":null,"solution":{"optimal_value":null,"optimal_value_error":null,"method":null,"lower_is_better":false,"relaxation_bound":null,"horizon_bound":null,"index_rule":{"optimal":true,"reason":"A posterior changes only when its arm is played, so Gittins'' theorem holds."},"separated":null,"arms":[{"name":"arm 0","index":0.5590188345641841,"index_error":1.704033692232272e-9,"order":null,"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"ranking":null,"answer":null,"arm_differences":[],"notes":[{"code":"no_horizon","message":"Posteriors have infinitely many states, so exact values need a `horizon`."}]}');
INSERT INTO "cases" VALUES('0efe9725167e465b9661299024f8b034',0,'{}','{"arm_names":["arm 0","arm 1"],"regret_definition":"the discounted sum of V*(s) − Q*(s, a) over the actions taken, where V* is the optimal value","t":[1,2,3],"asymptotic_bound":null,"solution":{"optimal_value":1.5555555555555554,"optimal_value_error":0.0,"method":"indices","lower_is_better":false,"relaxation_bound":1.5555555555555556,"horizon_bound":1.45312500064398,"index_rule":{"optimal":true,"reason":"Arms rest, one is played at a time and switching is free: Gittins'' theorem holds."},"separated":null,"arms":[{"name":"arm 0","index":[1.0,0.14285714285714285],"index_error":null,"order":[0,1],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]},{"name":"arm 1","index":[0.3333333333333333,0.5],"index_error":null,"order":[1,0],"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"ranking":{"order":["myopic"],"tied":["myopic"],"by":"regret","lower_is_better":true},"answer":null,"arm_differences":[],"notes":[]}');
INSERT INTO "cases" VALUES('0b8a13e2642648c4a320bc8f9519a675',0,'{}','{"arm_names":["cell 0","cell 1"],"regret_definition":"the discounted reward''s shortfall against the optimal policy, on the same draws. It is optimal in the long run, and others may be ahead of it until then","t":[1,2,3],"asymptotic_bound":null,"solution":{"optimal_value":0.5607383746869021,"optimal_value_error":0.0,"method":"indices","lower_is_better":false,"relaxation_bound":null,"horizon_bound":null,"index_rule":{"optimal":true,"reason":"With unnormalised beliefs each cell is a rested arm whose rewards only fall, so its Gittins index is p·q and the highest is optimal."},"separated":null,"arms":[{"name":"cell 0","index":0.3,"index_error":null,"order":null,"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]},{"name":"cell 1","index":0.36000000000000004,"index_error":null,"order":null,"switching_index":null,"plain_index":null,"indexable":null,"dominant_control":null,"controls":null,"table":null,"notes":[]}],"arrivals":[]},"comparisons":[],"ranking":{"order":["myopic"],"tied":["myopic"],"by":"regret","lower_is_better":true},"answer":null,"arm_differences":[],"notes":[]}');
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
	payload BLOB, turn DOUBLE DEFAULT '0' NOT NULL, is_compiling BOOLEAN, 
	PRIMARY KEY (experiment_id, number), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
CREATE TABLE counters (
	name TEXT NOT NULL, 
	events BIGINT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "counters" VALUES('chunk 0.5',1,0.43731421000120463);
INSERT INTO "counters" VALUES('chunk 10.0',1,6.1006441629997426);
INSERT INTO "counters" VALUES('chunk 2.5',2,3.0210396970014699);
INSERT INTO "counters" VALUES('chunk 0.25',5,0.54469793600219418);
INSERT INTO "counters" VALUES('chunk 0.05',3,0.058698550999906729);
INSERT INTO "counters" VALUES('chunk 0.01',4,0.022696524001730722);
CREATE TABLE dataset_readers (
	experiment_id VARCHAR(32) NOT NULL, 
	dataset_id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (experiment_id, dataset_id), 
	FOREIGN KEY(dataset_id) REFERENCES datasets (id), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
INSERT INTO "dataset_readers" VALUES('6801ec42c31f43f09249cee4373b0961','bb7f339feb7e217fe1ecc903337c4594');
INSERT INTO "dataset_readers" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','bb7f339feb7e217fe1ecc903337c4594');
INSERT INTO "dataset_readers" VALUES('0f78356baee14b04a920c12727d926be','bb7f339feb7e217fe1ecc903337c4594');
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
INSERT INTO "datasets" VALUES(1,'bb7f339feb7e217fe1ecc903337c4594',NULL,1799416853.3600137,'{"columns":["a","b"],"rows":3,"means":[0.25,0.5833333333333334],"fields":[{"name":"a","kind":"number","gaps":0,"values":[],"min":0.0,"max":0.5},{"name":"b","kind":"number","gaps":0,"values":[],"min":0.0,"max":1.0}],"first_rows":[["0.5","1"],["0.25","0"],["0","0.75"]],"notes":[]}',X'4152524F5731000004000000F2FFFFFF140000000400010000000A000B0008000A000400F8FFFFFF0C000000080008000000040005000000CC0000009400000060000000300000000400000034FFFFFF1800000010000000080000000118000000000000D4FFFFFF0600000074657874206200005CFFFFFF1C00000010000000080000000118000000000000FCFFFFFF0400040006000000746578742061000088FFFFFF1C00000010000000080000000103000000000000CAFFFFFF02000000080000006E756D626572206200000000B8FFFFFF2000000010000000080000000103000000000000FAFFFFFF0200060006000400080000006E756D626572206100000000ECFFFFFF3800000020000000180000000102000010001200040010001100080000000C0000000000F4FFFFFF20000000010000000800090004000800040000006C696E650000000000000000FFFFFFFF7001000004000000ECFFFFFFC00100000000000014000000040003000C001300100012000C000400DEFFFFFF0300000000000000EC0000004000000034000000180000000000000000000E001C0004000C00100014001800020000000000000000000000000000000000000000000000FCFFFFFF040004000A0000000000000000000000000000000000000000000000000000002B0000000000000040000000000000000000000000000000400000000000000034000000000000008000000000000000000000000000000080000000000000003400000000000000C0000000000000000000000000000000C00000000000000044000000000000004001000000000000000000000000000040010000000000004200000000000000000000000500000003000000000000000000000000000000030000000000000000000000000000000300000000000000000000000000000003000000000000000000000000000000030000000000000000000000000000000C0000000000000004224D185440AE0C000080020000000300000004000000AF5A6ECE00000000AF5A6ECE000000000000000000000000000000000000000000180000000000000004224D185440AE150000001100010021E03F0700B000D03F00000000000000000298BB6100000000754E1E07000000000000000000000000180000000000000004224D185440AE150000001100010021F03F0700B0000000000000000000E83F55B891470000000072BEE354000000000000000000000000300000000000000004224D185440AE250000008403000000302E350001001104100015321100F00101000000300000000000000000000000E02A20540000000042A48084000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000300000000000000004224D185440AE2300000066010000003100010000100016300F00F0020004000000302E3735000000000000000020B256560000000068BEF5950000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000FFFFFFFF0000000004000000ECFFFFFF400000003800000014000000040000000C0012001000040008000C000100000050010000000000007801000000000000C0010000000000000000000000000000F8FFFFFF0C000000080008000000040005000000CC0000009400000060000000300000000400000034FFFFFF1800000010000000080000000118000000000000D4FFFFFF0600000074657874206200005CFFFFFF1C00000010000000080000000118000000000000FCFFFFFF0400040006000000746578742061000088FFFFFF1C00000010000000080000000103000000000000CAFFFFFF02000000080000006E756D626572206200000000B8FFFFFF2000000010000000080000000103000000000000FAFFFFFF0200060006000400080000006E756D626572206100000000ECFFFFFF3800000020000000180000000102000010001200040010001100080000000C0000000000F4FFFFFF20000000010000000800090004000800040000006C696E65006D0100004152524F5731');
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
INSERT INTO "experiments" VALUES(1,'be2636a9370143529e8f820cd5188b46',NULL,NULL,'succeeded',NULL,'0.1.0+fd45e3dbf192 haswell',NULL,NULL,1799416853.3759861,1799416853.4340024,1799416853.888999,1799416853.4340024,1,5.2622400000000005e-06,0.0);
INSERT INTO "experiments" VALUES(2,'46e4312f727a45478f16d017bc642e9c',NULL,NULL,'succeeded',NULL,'0.1.0+fd45e3dbf192 haswell',NULL,NULL,1799416853.9530098,1799416853.9649992,1799416860.0729928,1799416853.9649992,1,5.4885e-06,0.0);
INSERT INTO "experiments" VALUES(3,'6801ec42c31f43f09249cee4373b0961',NULL,NULL,'succeeded',NULL,'0.1.0+fd45e3dbf192 haswell',NULL,NULL,1799416860.1139903,1799416860.1199851,1799416861.9079857,1799416860.1199851,1,5.317518e-06,0.0);
INSERT INTO "experiments" VALUES(4,'8c4b6e0d90b04d48b118fb95c3e1e842',NULL,NULL,'succeeded',NULL,'0.1.0+fd45e3dbf192 haswell',NULL,NULL,1799416861.9250045,1799416861.9340167,1799416863.18402,1799416861.9340167,1,0.00015150346800000002,0.0);
INSERT INTO "experiments" VALUES(5,'5df427a47ca34c3abdfbd04c8fcad1a5',NULL,NULL,'succeeded',NULL,'0.1.0+b730e8cc5d11 haswell',NULL,NULL,1799416863.217011,1799416863.2290006,1799416863.289994,1799416863.2290006,1,2.9652e-06,0.0);
INSERT INTO "experiments" VALUES(6,'0f78356baee14b04a920c12727d926be',NULL,NULL,'succeeded',NULL,'0.1.0+b730e8cc5d11 haswell',NULL,NULL,1799416863.3039951,1799416863.3080185,1799416863.4129868,1799416863.3080185,1,6.4140000000000012e-07,0.0);
INSERT INTO "experiments" VALUES(7,'7dfea79e50e741dba8f578460234a1b2',NULL,NULL,'succeeded',NULL,'0.1.0+b730e8cc5d11 haswell',NULL,NULL,1799416863.436,1799416863.4440064,1799416863.6149974,1799416863.4440064,1,1.296e-06,0.0);
INSERT INTO "experiments" VALUES(8,'6b896602d6b94548a14eea86596e56e8',NULL,NULL,'succeeded',NULL,'0.1.0+e91f67ca6e45 haswell',NULL,NULL,1799416863.6429997,1799416863.6479883,1799416863.7760103,1799416863.6479883,1,5.6682e-06,0.0);
INSERT INTO "experiments" VALUES(9,'e9f98a9b155844f385fd6acd70128e33',NULL,NULL,'succeeded',NULL,'0.1.0+28098d3ecdd3 haswell',NULL,NULL,1799416863.7970119,1799416863.802001,1799416863.82602,1799416863.802001,1,0.0014942027200000002,0.0);
INSERT INTO "experiments" VALUES(10,'540367241b424b6781751f000af63b83',NULL,NULL,'succeeded',NULL,'0.1.0+28098d3ecdd3 haswell',NULL,NULL,1799416863.8359978,1799416863.8419926,1799416863.9210105,1799416863.8419926,1,0.00180659744,0.0);
INSERT INTO "experiments" VALUES(11,'ea78faf195784affa089875975f18705',NULL,NULL,'succeeded',NULL,'0.1.0+28098d3ecdd3 haswell',NULL,NULL,1799416863.9449894,1799416863.9690087,1799416863.9869928,1799416863.9690087,1,0.0019180175200000003,0.0);
INSERT INTO "experiments" VALUES(12,'6fdf49703cec42288cca931988275577',NULL,NULL,'succeeded',NULL,'0.1.0+28098d3ecdd3 haswell',NULL,NULL,1799416864.000994,1799416864.0090003,1799416864.0170069,1799416864.0090003,1,0.00136400248,0.0);
INSERT INTO "experiments" VALUES(13,'54abfd2140ea4ca19321017b083af67b',NULL,NULL,'succeeded',NULL,'0.1.0+28098d3ecdd3 haswell',NULL,NULL,1799416864.0269847,1799416864.0320137,1799416864.0390143,1799416864.0320137,1,0.0023316,0.0);
INSERT INTO "experiments" VALUES(14,'fd4f5c4177844fdc91faaaf13f94fca3',NULL,NULL,'succeeded',NULL,'0.1.0+28098d3ecdd3 haswell',NULL,NULL,1799416864.0489922,1799416864.054987,1799416864.0670166,1799416864.054987,1,5.1223689233046328e-05,0.0);
INSERT INTO "experiments" VALUES(15,'0efe9725167e465b9661299024f8b034',NULL,NULL,'succeeded',NULL,'0.1.0+28098d3ecdd3 haswell',NULL,NULL,1799416864.0769944,1799416864.0839949,1799416864.2009928,1799416864.0839949,1,0.01192687451,0.0);
INSERT INTO "experiments" VALUES(16,'0b8a13e2642648c4a320bc8f9519a675',NULL,NULL,'succeeded',NULL,'0.1.0+28098d3ecdd3 haswell',NULL,NULL,1799416864.2199829,1799416864.226018,1799416864.2650037,1799416864.226018,1,0.00466365,0.0);
CREATE TABLE metric_values (
	experiment_id VARCHAR(32) NOT NULL, 
	metric TEXT NOT NULL, 
	case_number INTEGER NOT NULL, 
	policy_number INTEGER NOT NULL, 
	position BIGINT NOT NULL, 
	mean DOUBLE, 
	stderr DOUBLE, 
	PRIMARY KEY (experiment_id, metric, case_number, policy_number, position)
)
 WITHOUT ROWID

;
INSERT INTO "metric_values" VALUES('6b896602d6b94548a14eea86596e56e8','collisions',0,0,1,0.0,0.0);
INSERT INTO "metric_values" VALUES('6b896602d6b94548a14eea86596e56e8','collisions',0,0,2,0.66666666666666674,0.66666666666666674);
INSERT INTO "metric_values" VALUES('6b896602d6b94548a14eea86596e56e8','collisions',0,0,3,1.3333333333333335,0.66666666666666674);
INSERT INTO "metric_values" VALUES('6b896602d6b94548a14eea86596e56e8','player_rewards',0,0,0,1.6666666666666665,0.66666666666666674);
INSERT INTO "metric_values" VALUES('6b896602d6b94548a14eea86596e56e8','player_rewards',0,0,1,1.3333333333333333,0.33333333333333337);
INSERT INTO "metric_values" VALUES('6b896602d6b94548a14eea86596e56e8','switches',0,0,1,0.0,0.0);
INSERT INTO "metric_values" VALUES('6b896602d6b94548a14eea86596e56e8','switches',0,0,2,2.0,0.0);
INSERT INTO "metric_values" VALUES('6b896602d6b94548a14eea86596e56e8','switches',0,0,3,4.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.best_selected',0,0,0,0.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.bias',0,0,0,-0.6,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.bias',0,0,1,0.19999999999999996,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.bias',0,0,2,-0.1,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.decided',0,0,0,0.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.error',0,0,0,0.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.false_positive',0,0,0,0.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.power',0,0,0,0.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.selected',0,0,0,0.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.selected',0,0,1,0.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.selected',0,0,2,0.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.simple_regret',0,0,0,0.20000000000000007,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.stop_tick',0,0,0,3.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.stopped',0,0,1,0.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.stopped',0,0,2,0.0,0.0);
INSERT INTO "metric_values" VALUES('7dfea79e50e741dba8f578460234a1b2','decision.stopped',0,0,3,0.0,0.0);
INSERT INTO "metric_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','estimate',0,0,0,0.54999999999999993,NULL);
INSERT INTO "metric_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','estimate',0,1,0,0.58333333333333337,NULL);
INSERT INTO "metric_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','replay.events',0,0,0,1.6666666666666667,NULL);
INSERT INTO "metric_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','replay.events',0,1,0,1.0,NULL);
INSERT INTO "metric_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','replay.learning',0,0,1,0.0,NULL);
INSERT INTO "metric_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','replay.learning',0,0,2,0.33333333333333332,NULL);
INSERT INTO "metric_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','replay.learning',0,0,3,0.54999999999999993,NULL);
INSERT INTO "metric_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','replay.learning',0,1,1,0.50000000000000011,NULL);
INSERT INTO "metric_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','replay.learning',0,1,2,0.58333333333333326,NULL);
INSERT INTO "metric_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','replay.learning',0,1,3,0.58333333333333326,NULL);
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
INSERT INTO "policies" VALUES('be2636a9370143529e8f820cd5188b46',0,0,'ucb1',3,'{"type":"ucb1","parameters":{"window":null,"forgetting":null,"alpha":2.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":1.4272328879355012,"stderr":0.431868139186619,"sd":0.7480175592414516,"median":1.5169731391728876,"max":2.1263320388426785},"uses":[1.3333333333333333,1.6666666666666667],"measures":null,"notes":[]}');
INSERT INTO "policies" VALUES('be2636a9370143529e8f820cd5188b46',0,1,'lin_ucb',3,'{"type":"lin_ucb","parameters":{"ridge":1.0,"ties":"random","alpha":1.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.10090795882941589,"stderr":0.10090795882941589,"sd":0.1747777115806168,"median":0.0,"max":0.30272387648824767},"uses":[2.0,1.0],"measures":null,"notes":[]}');
INSERT INTO "policies" VALUES('46e4312f727a45478f16d017bc642e9c',0,0,'ucb1',3,'{"type":"ucb1","parameters":{"window":null,"forgetting":null,"alpha":2.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.7627876068229668,"stderr":0.4102035489423627,"sd":0.7104933882132388,"median":0.7829778767481779,"max":1.4629706704874825},"uses":[1.0,1.0,1.0],"measures":null,"notes":[]}');
INSERT INTO "policies" VALUES('46e4312f727a45478f16d017bc642e9c',0,1,'lin_ucb',3,'{"type":"lin_ucb","parameters":{"ridge":1.0,"ties":"random","alpha":1.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.7742665594556379,"stderr":0.774266559455638,"sd":1.341069019578714,"median":0.0,"max":2.322799678366914},"uses":[1.0,0.6666666666666666,1.3333333333333333],"measures":null,"notes":[]}');
INSERT INTO "policies" VALUES('6801ec42c31f43f09249cee4373b0961',0,0,'ucb1',3,'{"type":"ucb1","parameters":{"window":null,"forgetting":null,"alpha":2.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":2.3333333333333335,"stderr":0.33333333333333337,"sd":0.5773502691896258,"median":2.0,"max":3.0},"uses":[1.0,1.0,1.0],"measures":null,"notes":[]}');
INSERT INTO "policies" VALUES('6801ec42c31f43f09249cee4373b0961',0,1,'lin_ucb',3,'{"type":"lin_ucb","parameters":{"ridge":1.0,"ties":"random","alpha":1.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":1.6666666666666667,"stderr":0.33333333333333337,"sd":0.5773502691896258,"median":2.0,"max":2.0},"uses":[0.6666666666666666,0.6666666666666666,1.6666666666666667],"measures":null,"notes":[]}');
INSERT INTO "policies" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,0,'ucb1',3,'{"type":"ucb1","parameters":{"window":null,"forgetting":null,"alpha":2.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":null,"reward":{"mean":[],"stderr":[]},"best_arm_rate":null,"found":null,"plan":null,"final_regret":null,"uses":[0.3333333333333333,0.6666666666666666,0.6666666666666666],"measures":null,"notes":[{"code":"too_few_events","message":"A replay keeps 1.67 events, and below 100 neither its estimate nor its interval is to be trusted. Log more rows, with no tiny propensity."}],"replay":{"events":1.6666666666666667,"learning":[0.0,0.3333333333333333,0.5499999999999999]},"estimate":{"mean":0.5499999999999999,"stderr":null,"ci95":[0.0,1.0],"events":1.6666666666666667}}');
INSERT INTO "policies" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,1,'lin_ucb',3,'{"type":"lin_ucb","parameters":{"ridge":1.0,"ties":"random","alpha":1.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":null,"reward":{"mean":[],"stderr":[]},"best_arm_rate":null,"found":null,"plan":null,"final_regret":null,"uses":[0.3333333333333333,0.3333333333333333,0.3333333333333333],"measures":null,"notes":[{"code":"too_few_events","message":"A replay keeps 1 events, and below 100 neither its estimate nor its interval is to be trusted. Log more rows, with no tiny propensity."}],"replay":{"events":1.0,"learning":[0.5000000000000001,0.5833333333333333,0.5833333333333333]},"estimate":{"mean":0.5833333333333334,"stderr":null,"ci95":[0.0,1.0],"events":1.0}}');
INSERT INTO "policies" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,0,'ucb1',3,'{"type":"ucb1","parameters":{"window":null,"forgetting":null,"alpha":2.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.9000000000000001,"stderr":0.0,"sd":0.0,"median":0.9000000000000001,"max":0.9000000000000001},"uses":[1.0,1.0,1.0],"measures":[0.0,0.0,0.0],"notes":[]}');
INSERT INTO "policies" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,1,'mli',3,'{"type":"mli","parameters":{"d1":5,"d2":5.0,"schedule":"growing_gap"},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":2.4000000000000004,"stderr":0.0,"sd":0.0,"median":2.4000000000000004,"max":2.4000000000000004},"uses":[0.0,0.0,0.0],"measures":[1.0,1.0,1.0],"notes":[]}');
INSERT INTO "policies" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,0,'ucb1',3,'{"type":"ucb1","parameters":{"window":null,"forgetting":null,"alpha":2.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.3833333333333334,"stderr":0.17400510848184253,"sd":0.3013856886670854,"median":0.35000000000000003,"max":0.7000000000000001},"uses":[0.3333333333333333,1.0,0.6666666666666666],"measures":[0.0,0.0,0.0],"notes":[]}');
INSERT INTO "policies" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,1,'mli',3,'{"type":"mli","parameters":{"d1":5,"d2":5.0,"schedule":"growing_gap"},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":1.2000000000000002,"stderr":0.0,"sd":0.0,"median":1.2000000000000002,"max":1.2000000000000002},"uses":[0.0,0.0,0.0],"measures":[1.0,1.0,1.0],"notes":[]}');
INSERT INTO "policies" VALUES('0f78356baee14b04a920c12727d926be',0,0,'ucb1',3,'{"type":"ucb1","parameters":{"window":null,"forgetting":null,"alpha":2.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.25,"stderr":0.5,"sd":0.8660254037844386,"median":-0.25,"max":1.25},"uses":[1.3333333333333333,1.6666666666666667],"measures":[0.0,0.0],"notes":[]}');
INSERT INTO "policies" VALUES('7dfea79e50e741dba8f578460234a1b2',0,0,'ucb1',3,'{"type":"ucb1","parameters":{"window":null,"forgetting":null,"alpha":2.0},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.9000000000000001,"stderr":0.0,"sd":0.0,"median":0.9000000000000001,"max":0.9000000000000001},"uses":[1.0,1.0,1.0],"measures":[0.0,0.0,0.0],"notes":[],"decision":{"type":"z_test","false_positive":{"mean":0.0,"stderr":0.0,"ci95":[0.0,0.5614970317550455]},"boundaries":[2.241402727604945],"characteristic_time":null,"power":{"mean":0.0,"stderr":0.0,"ci95":[0.0,0.5614970317550455]},"stop_tick":{"mean":3.0,"stderr":0.0,"q05":3.0,"median":3.0,"q95":3.0},"error":{"mean":0.0,"stderr":0.0,"ci95":[0.0,0.5614970317550455]},"decided":{"mean":0.0,"stderr":0.0,"ci95":[0.0,0.5614970317550455]},"best_selected":{"mean":0.0,"stderr":0.0,"ci95":[0.0,0.5614970317550455]},"simple_regret":{"mean":0.20000000000000007,"stderr":0.0},"stopped":{"mean":[0.0,0.0,0.0],"stderr":[0.0,0.0,0.0],"ci95":[[0.0,0.5614970317550455],[0.0,0.5614970317550455],[0.0,0.5614970317550455]]},"selected":{"mean":[0.0,0.0,0.0],"stderr":[0.0,0.0,0.0],"ci95":[[0.0,0.5614970317550455],[0.0,0.5614970317550455],[0.0,0.5614970317550455]]},"bias":{"mean":[-0.6,0.19999999999999996,-0.1],"stderr":[0.0,0.0,0.0]}}}');
INSERT INTO "policies" VALUES('6b896602d6b94548a14eea86596e56e8',0,0,'mc_top_m',3,'{"type":"mc_top_m","parameters":{"index":{"type":"kl_ucb","label":null,"vary":null,"decision":null,"window":null,"forgetting":null,"divergence":null,"c":0.0}},"variant":null,"runs":3,"value":null,"gap":null,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":1.5666666666666667,"stderr":0.3333333333333333,"sd":0.5773502691896257,"median":1.9,"max":1.9000000000000001},"uses":[2.0,2.0,2.0],"measures":null,"notes":[],"collisions":{"mean":[0.0,0.6666666666666667,1.3333333333333335],"stderr":[0.0,0.6666666666666667,0.6666666666666667]},"switches":{"mean":[0.0,2.0,4.0],"stderr":[0.0,0.0,0.0]},"player_rewards":{"mean":[1.6666666666666665,1.3333333333333333],"stderr":[0.6666666666666667,0.33333333333333337]}}');
INSERT INTO "policies" VALUES('0efe9725167e465b9661299024f8b034',0,0,'myopic',3,'{"type":"myopic","parameters":{},"variant":null,"runs":3,"value":1.5555555555555556,"gap":0.0,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":[],"found":null,"plan":null,"final_regret":{"mean":0.0,"stderr":0.0,"sd":0.0,"median":0.0,"max":0.0},"uses":[2.0,1.0],"measures":null,"notes":[]}');
INSERT INTO "policies" VALUES('0b8a13e2642648c4a320bc8f9519a675',0,0,'myopic',3,'{"type":"myopic","parameters":{},"variant":null,"runs":3,"value":0.5607383746869021,"gap":0.0,"regret":{"mean":[],"stderr":[],"q05":[],"median":[],"q95":[]},"reward":{"mean":[],"stderr":[]},"best_arm_rate":null,"found":[],"plan":{"cells":[[1],[0],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[1],[0],[0],[0],[0]],"modes":[[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0],[0]],"found":[0.36,0.66,0.81,0.885,0.9225,0.9585,0.97725,0.986625,0.9913125,0.9949125,0.99725625,0.998428125,0.9990140625,0.9993740625,0.99966703125,0.999813515625,0.9998867578125,0.99992337890625,0.99995937890625,0.999977689453125,0.9999868447265625,0.9999914223632812,0.9999950223632813,0.9999973111816406,0.9999984555908203,0.9999990277954102,0.9999993877954102,0.999999673897705,0.9999998169488525,0.9999998884744262,0.9999999244744263,0.9999999602372132,0.9999999781186065,0.9999999870593033,0.9999999915296517,0.9999999951296517,0.9999999973648258,0.9999999984824129,0.9999999990412064,0.9999999994012064,0.9999999996806033,0.9999999998203016,0.9999999998901508,0.9999999999261509,0.9999999999610754,0.9999999999785377,0.9999999999872689,0.9999999999916345,0.9999999999952345,0.9999999999974172,0.9999999999985086,0.9999999999990543,0.9999999999994144,0.9999999999996871,0.9999999999998236,0.9999999999998918,0.9999999999999278,0.9999999999999619,0.9999999999999789,0.9999999999999875,0.9999999999999918,0.9999999999999953,0.9999999999999974,0.9999999999999986,0.9999999999999991,0.9999999999999994,0.9999999999999997,0.9999999999999998,0.9999999999999999,0.9999999999999999,1.0,1.0,1.0,1.0]},"final_regret":{"mean":0.0,"stderr":0.0,"sd":0.0,"median":0.0,"max":0.0},"uses":[1.3333333333333333,1.0],"measures":null,"notes":[]}');
CREATE TABLE run_values (
	experiment_id VARCHAR(32) NOT NULL, 
	case_number INTEGER NOT NULL, 
	policy_number INTEGER NOT NULL, 
	page INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	packed BLOB NOT NULL, 
	PRIMARY KEY (experiment_id, case_number, policy_number, page, name), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
INSERT INTO "run_values" VALUES('be2636a9370143529e8f820cd5188b46',0,0,0,'final_regret',X'65213A5FBA020140D872EE2CB86DE43F34875AA08545F83F');
INSERT INTO "run_values" VALUES('be2636a9370143529e8f820cd5188b46',0,1,0,'final_regret',X'000000000000000041104FF7D35FD33F0000000000000000');
INSERT INTO "run_values" VALUES('46e4312f727a45478f16d017bc642e9c',0,0,0,'final_regret',X'CF030CEF5368F73F223BD7D852B7A53F88FFC39E270EE93F');
INSERT INTO "run_values" VALUES('46e4312f727a45478f16d017bc642e9c',0,1,0,'final_regret',X'33F66DFF1795024000000000000000000000000000000000');
INSERT INTO "run_values" VALUES('6801ec42c31f43f09249cee4373b0961',0,0,0,'final_regret',X'000000000000084000000000000000400000000000000040');
INSERT INTO "run_values" VALUES('6801ec42c31f43f09249cee4373b0961',0,1,0,'final_regret',X'00000000000000400000000000000040000000000000F03F');
INSERT INTO "run_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,0,0,'reward',X'000000000000E83F000000000000F03F000000000000F03F');
INSERT INTO "run_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,0,0,'events',X'0000000000000040000000000000F03F0000000000000040');
INSERT INTO "run_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,1,0,'reward',X'000000000000F03F0000000000000000000000000000E83F');
INSERT INTO "run_values" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,1,0,'events',X'000000000000F03F00000000000000000000000000000040');
INSERT INTO "run_values" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,0,0,'final_regret',X'CECCCCCCCCCCEC3FCECCCCCCCCCCEC3FCECCCCCCCCCCEC3F');
INSERT INTO "run_values" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,1,0,'final_regret',X'343333333333034034333333333303403433333333330340');
INSERT INTO "run_values" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,0,0,'final_regret',X'9C9999999999B93F676666666666E63F676666666666D63F');
INSERT INTO "run_values" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,1,0,'final_regret',X'343333333333F33F343333333333F33F343333333333F33F');
INSERT INTO "run_values" VALUES('0f78356baee14b04a920c12727d926be',0,0,0,'final_regret',X'000000000000D0BF000000000000D0BF000000000000F43F');
INSERT INTO "run_values" VALUES('7dfea79e50e741dba8f578460234a1b2',0,0,0,'final_regret',X'CECCCCCCCCCCEC3FCECCCCCCCCCCEC3FCECCCCCCCCCCEC3F');
INSERT INTO "run_values" VALUES('7dfea79e50e741dba8f578460234a1b2',0,0,0,'stop_tick',X'000000000000084000000000000008400000000000000840');
INSERT INTO "run_values" VALUES('7dfea79e50e741dba8f578460234a1b2',0,0,0,'winner',X'000000000000F87F000000000000F87F000000000000F87F');
INSERT INTO "run_values" VALUES('6b896602d6b94548a14eea86596e56e8',0,0,0,'final_regret',X'676666666666FE3FCECCCCCCCCCCEC3F666666666666FE3F');
INSERT INTO "run_values" VALUES('0efe9725167e465b9661299024f8b034',0,0,0,'final_regret',X'000000000000000000000000000000000000000000000000');
INSERT INTO "run_values" VALUES('0b8a13e2642648c4a320bc8f9519a675',0,0,0,'final_regret',X'000000000000000000000000000000000000000000000000');
CREATE TABLE saved_runs (
	experiment_id VARCHAR(32) NOT NULL, 
	number INTEGER NOT NULL, 
	state BLOB NOT NULL, 
	PRIMARY KEY (experiment_id, number), 
	FOREIGN KEY(experiment_id, number) REFERENCES chunks (experiment_id, number) ON DELETE CASCADE
);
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
INSERT INTO "series" VALUES('0b8a13e2642648c4a320bc8f9519a675',0,0,1,0.0,0.0,0.0,0.0,0.0,0.0,0.0,NULL,0.36);
INSERT INTO "series" VALUES('0b8a13e2642648c4a320bc8f9519a675',0,0,2,0.0,0.0,0.0,0.0,0.0,0.33333333333333337,0.16666666666666669,NULL,0.66);
INSERT INTO "series" VALUES('0b8a13e2642648c4a320bc8f9519a675',0,0,3,0.0,0.0,0.0,0.0,0.0,0.41666666666666669,0.083333333333333343,NULL,0.81);
INSERT INTO "series" VALUES('0efe9725167e465b9661299024f8b034',0,0,1,0.0,0.0,0.0,0.0,0.0,1.0,0.0,1.0,NULL);
INSERT INTO "series" VALUES('0efe9725167e465b9661299024f8b034',0,0,2,0.0,0.0,0.0,0.0,0.0,1.375,0.125,1.0,NULL);
INSERT INTO "series" VALUES('0efe9725167e465b9661299024f8b034',0,0,3,0.0,0.0,0.0,0.0,0.0,1.5208333333333333,0.14583333333333332,1.0,NULL);
INSERT INTO "series" VALUES('0f78356baee14b04a920c12727d926be',0,0,1,0.16666666666666666,0.16666666666666669,0.0,0.0,0.44999999999999996,0.83333333333333337,0.16666666666666669,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('0f78356baee14b04a920c12727d926be',0,0,2,0.0,0.25,-0.25,-0.25,0.42499999999999993,1.0,0.25,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('0f78356baee14b04a920c12727d926be',0,0,3,0.25,0.5,-0.25,-0.25,1.0999999999999999,1.5,0.5,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('46e4312f727a45478f16d017bc642e9c',0,0,1,0.43022727363634666,0.24821145163776606,0.043085281302960861,0.4308528130296086,0.81693138839444912,0.15629303262537331,0.15376591392995481,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('46e4312f727a45478f16d017bc642e9c',0,0,2,0.5506232090942238,0.271687521610391,0.086454256064373763,0.78297787674817787,0.85214389476630614,-0.46287165009427439,0.24711219483173433,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('46e4312f727a45478f16d017bc642e9c',0,0,3,0.76278760682296676,0.41020354894236272,0.11647063358473359,0.78297787674817787,1.394971391113552,0.27317006472911232,0.60196374035409117,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('46e4312f727a45478f16d017bc642e9c',0,1,1,0.2866096692931438,0.28660966929314385,0.0,0.0,0.77384610709148827,0.29991063696857612,0.11776084213888258,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('46e4312f727a45478f16d017bc642e9c',0,1,2,0.48765689016249414,0.48765689016249419,0.0,0.0,1.3166736034387341,-0.3999053311625449,0.64018721714728744,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('46e4312f727a45478f16d017bc642e9c',0,1,3,0.77426655945563794,0.77426655945563805,0.0,0.0,2.0905197105302222,0.26169111209644091,1.0765841583552054,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,0,1,0.23333333333333337,0.23333333333333337,0.0,0.0,0.63,0.66666666666666674,0.33333333333333337,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,0,2,0.53333333333333344,0.16666666666666669,0.25000000000000006,0.70000000000000007,0.70000000000000007,1.0,0.0,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,0,3,0.90000000000000013,0.0,0.90000000000000013,0.90000000000000013,0.90000000000000013,1.0,0.0,0.0,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,1,1,0.8,0.0,0.8,0.8,0.8,0.0,0.0,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,1,2,1.6,0.0,1.6,1.6,1.6,0.0,0.0,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',0,1,3,2.4000000000000004,0.0,2.4000000000000004,2.4000000000000004,2.4000000000000004,0.0,0.0,0.0,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,0,1,0.11666666666666668,0.11666666666666668,0.0,0.0,0.315,0.33333333333333337,0.16666666666666669,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,0,2,0.23333333333333337,0.23333333333333337,0.0,0.0,0.63,0.66666666666666674,0.33333333333333337,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,0,3,0.38333333333333342,0.17400510848184253,0.12500000000000003,0.35000000000000003,0.665,0.83333333333333337,0.16666666666666669,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,1,1,0.4,0.0,0.4,0.4,0.4,0.0,0.0,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,1,2,0.8,0.0,0.8,0.8,0.8,0.0,0.0,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5',1,1,3,1.2000000000000002,0.0,1.2000000000000002,1.2000000000000002,1.2000000000000002,0.0,0.0,0.0,NULL);
INSERT INTO "series" VALUES('6801ec42c31f43f09249cee4373b0961',0,0,1,0.66666666666666674,0.33333333333333337,0.1,1.0,1.0,0.33333333333333332,0.33333333333333337,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('6801ec42c31f43f09249cee4373b0961',0,0,2,1.6666666666666667,0.33333333333333337,1.1,2.0,2.0,0.33333333333333332,0.33333333333333337,0.0,NULL);
INSERT INTO "series" VALUES('6801ec42c31f43f09249cee4373b0961',0,0,3,2.3333333333333335,0.33333333333333337,2.0,2.0,2.9,0.66666666666666663,0.33333333333333337,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('6801ec42c31f43f09249cee4373b0961',0,1,1,0.33333333333333332,0.33333333333333337,0.0,0.0,0.89999999999999991,0.66666666666666674,0.33333333333333337,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('6801ec42c31f43f09249cee4373b0961',0,1,2,1.0,0.0,1.0,1.0,1.0,1.0,0.0,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('6801ec42c31f43f09249cee4373b0961',0,1,3,1.6666666666666667,0.33333333333333337,1.1,2.0,2.0,1.3333333333333333,0.33333333333333337,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('6b896602d6b94548a14eea86596e56e8',0,0,1,0.4,0.10000000000000003,0.3,0.3,0.57000000000000006,1.0,0.0,0.5,NULL);
INSERT INTO "series" VALUES('6b896602d6b94548a14eea86596e56e8',0,0,2,1.0333333333333334,0.29627314724385295,0.63,0.90000000000000013,1.53,2.0,0.57735026918962573,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('6b896602d6b94548a14eea86596e56e8',0,0,3,1.5666666666666667,0.33333333333333332,1.0,1.9,1.9000000000000001,3.0,1.0,0.83333333333333337,NULL);
INSERT INTO "series" VALUES('7dfea79e50e741dba8f578460234a1b2',0,0,1,0.23333333333333337,0.23333333333333337,0.0,0.0,0.63,0.66666666666666674,0.33333333333333337,0.66666666666666663,NULL);
INSERT INTO "series" VALUES('7dfea79e50e741dba8f578460234a1b2',0,0,2,0.53333333333333344,0.16666666666666669,0.25000000000000006,0.70000000000000007,0.70000000000000007,1.0,0.0,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('7dfea79e50e741dba8f578460234a1b2',0,0,3,0.90000000000000013,0.0,0.90000000000000013,0.90000000000000013,0.90000000000000013,1.0,0.0,0.0,NULL);
INSERT INTO "series" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,0,1,NULL,NULL,NULL,NULL,NULL,0.0,0.0,NULL,NULL);
INSERT INTO "series" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,0,2,NULL,NULL,NULL,NULL,NULL,0.33333333333333332,0.33333333333333337,NULL,NULL);
INSERT INTO "series" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,0,3,NULL,NULL,NULL,NULL,NULL,0.91666666666666663,0.083333333333333343,NULL,NULL);
INSERT INTO "series" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,1,1,NULL,NULL,NULL,NULL,NULL,0.33333333333333337,0.33333333333333337,NULL,NULL);
INSERT INTO "series" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,1,2,NULL,NULL,NULL,NULL,NULL,0.58333333333333326,0.30046260628866578,NULL,NULL);
INSERT INTO "series" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842',0,1,3,NULL,NULL,NULL,NULL,NULL,0.58333333333333326,0.30046260628866578,NULL,NULL);
INSERT INTO "series" VALUES('be2636a9370143529e8f820cd5188b46',0,0,1,0.60772734712498355,0.27221022419500923,0.33539515945290438,0.33566960930269019,1.0704999512726681,0.024680676695963133,0.025707275241918268,0.0,NULL);
INSERT INTO "series" VALUES('be2636a9370143529e8f820cd5188b46',0,0,2,1.0921373481078758,0.37918962670076778,0.44447957795722615,1.4237692958480497,1.5076527548404037,-0.76986010625318035,0.10844591045708681,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('be2636a9370143529e8f820cd5188b46',0,0,3,1.4272328879355012,0.43186813918661898,0.72625145112913292,1.5169731391728876,2.0653961488756996,-0.28060520857570936,0.43552033140360291,0.33333333333333332,NULL);
INSERT INTO "series" VALUES('be2636a9370143529e8f820cd5188b46',0,1,1,0.0,0.0,0.0,0.0,0.0,0.63240802382094663,0.29253325710396916,1.0,NULL);
INSERT INTO "series" VALUES('be2636a9370143529e8f820cd5188b46',0,1,2,0.0,0.0,0.0,0.0,0.0,0.32227724185469553,0.47000377304275287,1.0,NULL);
INSERT INTO "series" VALUES('be2636a9370143529e8f820cd5188b46',0,1,3,0.10090795882941589,0.10090795882941589,0.0,0.0,0.27245148883942288,1.0457197205303761,0.69160376500251219,0.66666666666666663,NULL);
CREATE TABLE specs (
	experiment_id VARCHAR(32) NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (experiment_id), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (id) ON DELETE CASCADE
);
INSERT INTO "specs" VALUES('be2636a9370143529e8f820cd5188b46','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","problem":{"type":"contextual","delay":0,"batch":1,"features":2,"noise_sd":1.0,"weight_sd":1.0,"arms":2,"model":"linear","weights":null},"policies":[{"type":"ucb1","label":null,"vary":null,"decision":null,"window":null,"forgetting":null,"alpha":2.0},{"type":"lin_ucb","label":null,"vary":null,"ridge":1.0,"ties":"random","alpha":1.0}],"horizon":3}');
INSERT INTO "specs" VALUES('46e4312f727a45478f16d017bc642e9c','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","problem":{"type":"linear","delay":0,"batch":1,"features":2,"noise_sd":1.0,"weight_sd":1.0,"arms":3,"weights":null},"policies":[{"type":"ucb1","label":null,"vary":null,"decision":null,"window":null,"forgetting":null,"alpha":2.0},{"type":"lin_ucb","label":null,"vary":null,"ridge":1.0,"ties":"random","alpha":1.0}],"horizon":3}');
INSERT INTO "specs" VALUES('6801ec42c31f43f09249cee4373b0961','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","problem":{"type":"classification","delay":0,"batch":1,"dataset":"bb7f339feb7e217fe1ecc903337c4594","standardize":true,"label":"a","features":null,"order":"shuffled"},"policies":[{"type":"ucb1","label":null,"vary":null,"decision":null,"window":null,"forgetting":null,"alpha":2.0},{"type":"lin_ucb","label":null,"vary":null,"ridge":1.0,"ties":"random","alpha":1.0}],"horizon":3}');
INSERT INTO "specs" VALUES('8c4b6e0d90b04d48b118fb95c3e1e842','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","problem":{"type":"logged","delay":0,"batch":1,"dataset":"bb7f339feb7e217fe1ecc903337c4594","standardize":true,"action":"a","reward":"b","propensity":"constant","features":[]},"policies":[{"type":"ucb1","label":null,"vary":null,"decision":null,"window":null,"forgetting":null,"alpha":2.0},{"type":"lin_ucb","label":null,"vary":null,"ridge":1.0,"ties":"random","alpha":1.0}],"horizon":3}');
INSERT INTO "specs" VALUES('5df427a47ca34c3abdfbd04c8fcad1a5','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":{"problem.use_duration":[1,2]},"mode":"simulate","problem":{"type":"stochastic","arms":[{"type":"bernoulli","name":null,"copies":1,"p":0.6},{"type":"bernoulli","name":null,"copies":1,"p":0.8},{"type":"bernoulli","name":null,"copies":1,"p":0.1}],"use_duration":1,"plays":1,"switching_cost":0.0,"measure_cost":null,"delay":0,"batch":1,"changes":[],"period":null,"reward_range":null,"objective":"maximize"},"policies":[{"type":"ucb1","label":null,"vary":null,"decision":null,"window":null,"forgetting":null,"alpha":2.0},{"type":"mli","label":null,"vary":null,"decision":null,"d1":5,"d2":5.0,"schedule":"growing_gap"}],"horizon":3,"decision":null}');
INSERT INTO "specs" VALUES('0f78356baee14b04a920c12727d926be','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","problem":{"type":"stochastic","arms":[{"type":"trace","name":null,"copies":1,"dataset":"bb7f339feb7e217fe1ecc903337c4594","column":"a","by":null,"where":{},"gaps":null,"pool":false,"wrap":false,"block":null},{"type":"trace","name":null,"copies":1,"dataset":"bb7f339feb7e217fe1ecc903337c4594","column":"b","by":null,"where":{},"gaps":null,"pool":false,"wrap":false,"block":null}],"use_duration":1,"plays":1,"switching_cost":0.0,"measure_cost":null,"delay":0,"batch":1,"changes":[],"period":null,"reward_range":null,"objective":"maximize"},"policies":[{"type":"ucb1","label":null,"vary":null,"decision":null,"window":null,"forgetting":null,"alpha":2.0}],"horizon":3,"decision":null}');
INSERT INTO "specs" VALUES('7dfea79e50e741dba8f578460234a1b2','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","problem":{"type":"stochastic","arms":[{"type":"bernoulli","name":null,"copies":1,"p":0.6},{"type":"bernoulli","name":null,"copies":1,"p":0.8},{"type":"bernoulli","name":null,"copies":1,"p":0.1}],"use_duration":1,"plays":1,"switching_cost":0.0,"measure_cost":null,"delay":0,"batch":1,"changes":[],"period":null,"reward_range":null,"objective":"maximize"},"policies":[{"type":"ucb1","label":null,"vary":null,"decision":null,"window":null,"forgetting":null,"alpha":2.0}],"horizon":3,"decision":{"type":"z_test","every":null,"looks":null,"control":0,"alpha":0.05,"sides":2,"spending":"obrien_fleming"}}');
INSERT INTO "specs" VALUES('6b896602d6b94548a14eea86596e56e8','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","problem":{"type":"multiplayer","arms":[{"type":"bernoulli","name":null,"copies":1,"p":0.2},{"type":"bernoulli","name":null,"copies":1,"p":0.5},{"type":"bernoulli","name":null,"copies":1,"p":0.8}],"players":2,"reward_range":null,"objective":"maximize"},"policies":[{"type":"mc_top_m","label":null,"vary":null,"index":{"type":"kl_ucb","label":null,"vary":null,"decision":null,"window":null,"forgetting":null,"divergence":null,"c":0.0}}],"horizon":3}');
INSERT INTO "specs" VALUES('e9f98a9b155844f385fd6acd70128e33','{"name":null,"runs":100,"seed":3334063029040994,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"markov","discount":0.5,"plays":1,"switching_cost":0.0,"arms":[{"transitions":[[0.5,0.5],[0.25,0.75]],"rewards":[1.0,0.0],"name":null,"copies":1,"start":0,"terminal_rewards":null},{"transitions":[[0.0,1.0],[1.0,0.0]],"rewards":[0.25,0.5],"name":null,"copies":1,"start":0,"terminal_rewards":null}],"arrivals":[]},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('540367241b424b6781751f000af63b83','{"name":null,"runs":100,"seed":304870151364217,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"restless","plays":1,"switching_cost":0.0,"discount":0.5,"arms":[{"name":null,"copies":2,"start":0,"active":{"transitions":[[0.5,0.5],[0.25,0.75]],"rewards":[1.0,0.0]},"passive":{"transitions":[[0.0,1.0],[1.0,0.0]],"rewards":[0.25,0.5]}}]},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('ea78faf195784affa089875975f18705','{"name":null,"runs":100,"seed":4361152027338909,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"superprocess","discount":0.5,"arms":[{"name":null,"copies":2,"start":0,"controls":[{"transitions":[[0.5,0.5],[0.25,0.75]],"rewards":[1.0,0.0]},{"transitions":[[0.0,1.0],[1.0,0.0]],"rewards":[0.25,0.5]}]}]},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('6fdf49703cec42288cca931988275577','{"name":null,"runs":100,"seed":5042621793373825,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"tax","discount":0.5,"arms":[{"name":null,"copies":2,"start":0,"transitions":[[0.5,0.5],[0.25,0.75]],"costs":[1.0,0.0]}]},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('54abfd2140ea4ca19321017b083af67b','{"name":null,"runs":100,"seed":1010640618251622,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"search","discount":0.5,"prior":[0.6,0.4],"detection":[0.5,0.9],"modes":null,"sensors":1,"switching_cost":0.0,"movement":null},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('fd4f5c4177844fdc91faaaf13f94fca3','{"name":null,"runs":100,"seed":6860842241860226,"checkpoints":null,"sweep":null,"mode":"solve","method":{"index":"offline","optimum":"auto"},"problem":{"type":"bayesian","arms":[{"type":"beta","name":null,"copies":1,"alpha":1.0,"beta":1.0}],"discount":0.5,"table_depth":null},"policies":[],"horizon":null}');
INSERT INTO "specs" VALUES('0efe9725167e465b9661299024f8b034','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","method":{"index":"offline","optimum":"auto"},"problem":{"type":"markov","discount":0.5,"plays":1,"switching_cost":0.0,"arms":[{"transitions":[[0.5,0.5],[0.25,0.75]],"rewards":[1.0,0.0],"name":null,"copies":1,"start":0,"terminal_rewards":null},{"transitions":[[0.0,1.0],[1.0,0.0]],"rewards":[0.25,0.5],"name":null,"copies":1,"start":0,"terminal_rewards":null}],"arrivals":[]},"policies":[{"type":"myopic","label":null,"vary":null}],"horizon":3}');
INSERT INTO "specs" VALUES('0b8a13e2642648c4a320bc8f9519a675','{"name":null,"runs":3,"seed":1,"checkpoints":null,"sweep":null,"mode":"simulate","method":{"index":"offline","optimum":"auto"},"problem":{"type":"search","discount":0.5,"prior":[0.6,0.4],"detection":[0.5,0.9],"modes":null,"sensors":1,"switching_cost":0.0,"movement":null},"policies":[{"type":"myopic","label":null,"vary":null}],"horizon":3}');
CREATE TABLE workers (
	id VARCHAR(32) NOT NULL, 
	engine_version TEXT NOT NULL, 
	host TEXT NOT NULL, 
	slots INTEGER NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX ix_experiments_status ON experiments (status);
CREATE INDEX ix_dataset_readers_dataset_id ON dataset_readers (dataset_id);
CREATE VIEW regret_series AS
SELECT experiment_id, case_number, label AS policy, t,
       regret_mean, regret_stderr, regret_q05, regret_median, regret_q95,
       reward_mean, reward_stderr, best_arm_rate, found
FROM series
JOIN policies USING (experiment_id, case_number, policy_number)
JOIN experiments ON experiments.id = experiment_id
WHERE status = 'succeeded';
CREATE INDEX ix_chunks_state ON chunks (state, experiment_id, turn, number);
COMMIT;
