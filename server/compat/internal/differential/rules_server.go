package differential

// These come on top of the generator's well-formed transactions.
var transactionRules = []rule{
	{form: "DISCARD", weight: seldom},
	{form: "EXEC", weight: seldom},
	{form: "MULTI", weight: rare},
	{form: "UNWATCH", weight: seldom},
	{form: "WATCH {$key}", weight: seldom},
}

var serverRules = []rule{
	// Redis sends no reply to a wrong login in mid-pipeline, so there are none.
	{form: "AUTH [$name | default $name [x]]", weight: rare, intact: true},
	{form: "CLIENT", weight: rare},
	{form: "CLIENT GETNAME", weight: seldom},
	{form: "CLIENT HELP", weight: rare, judge: sameKind},
	{form: "CLIENT ID", weight: rare, judge: sameKind},
	{form: "CLIENT INFO", weight: rare, judge: sameKind},
	{form: "CLIENT KILL <127.0.0.1:1 | ID <0 | x | 4294967296> | TYPE <MASTER | x> | USER nobody | SKIPME x>", weight: rare, intact: true},
	{form: "CLIENT LIST [TYPE <NORMAL | PUBSUB> | ID $int]", weight: rare, judge: sameKind},
	{form: "CLIENT REPLY <ON | $edge>", weight: rare}, // OFF and SKIP would put the pipeline out of step
	{form: "CLIENT SETINFO <LIB-NAME | LIB-VER> $text", weight: rare, tame: noZeroBytes},
	{form: "CLIENT SETNAME $text", weight: seldom, tame: noZeroBytes},
	{form: "ECHO $text", weight: rare},
	{form: "HELLO [<2 | 3 | $edge> [AUTH default $name] [SETNAME $text] [SETNAME | x]]", weight: rare, judge: sameShape, intact: true, tame: noZeroBytes},
	{form: "PING [$text]", weight: rare},
	{form: "RESET", weight: rare},
	{form: "SELECT $db", weight: seldom},

	{form: "COMMAND <$edge | COUNT $edge>", weight: rare, judge: sameKind},
	{form: "COMMAND COUNT", weight: rare, judge: sameKind},
	{form: "COMMAND DOCS <get | nosuch> [zadd]", weight: rare, judge: sameShape, intact: true},
	{form: "COMMAND GETKEYS <GET $key | MSET {$key $text} | ZUNIONSTORE $key #$key | SINTERCARD #$key | OBJECT ENCODING $key | PING>", weight: seldom, tame: wholeCount(3, 4)},
	{form: "COMMAND HELP", weight: rare, judge: sameKind},
	{form: "COMMAND INFO <get | nosuch> [zadd]", weight: rare, judge: sameShape, intact: true},
	{form: "COMMAND LIST FILTERBY <PATTERN <zrev* | SINTER*> | MODULE nosuch | ACLCAT <transaction | nosuch> | x y>", weight: rare, judge: unordered, intact: true},
	{form: "CONFIG", weight: rare},
	{form: "CONFIG GET {databases | DATABASES | maxclients | nosuch | cluster-enable?}", weight: rare, judge: unorderedPairs, intact: true},
	{form: "CONFIG HELP", weight: rare, judge: sameKind},
	{form: "CONFIG RESETSTAT", weight: rare},
	{form: "CONFIG REWRITE", weight: rare},
	{form: "CONFIG SET <timeout <0 | -1 | x> | databases 5 | nosuch 1> [timeout [0]]", weight: rare, intact: true},
	{form: "DBSIZE"},
	{form: "FLUSHALL [ASYNC | SYNC]", weight: rare},
	{form: "FLUSHDB [ASYNC | SYNC]", weight: rare},
	{form: "INFO [keyspace | nosuch]", weight: rare, judge: sameKind},
	{form: "MEMORY", weight: rare},
	{form: "MEMORY HELP", weight: rare, judge: sameKind},
	{form: "MEMORY USAGE $key [SAMPLES $count]", weight: seldom, judge: sameKind},
	{form: "ROLE", weight: rare},
	{form: "SHUTDOWN <ABORT [NOW] | NOSAVE x>", weight: rare, intact: true},
	{form: "SWAPDB $db $db", weight: seldom},
	{form: "TIME", weight: rare, judge: sameShape},
}

var clusterRules = []rule{
	{form: "ASKING", weight: rare},
	{form: "CLUSTER", weight: rare},
	{form: "CLUSTER COUNTKEYSINSLOT <15495 | $count | 16384>", weight: rare},
	{form: "CLUSTER GETKEYSINSLOT <15495 | 0 | -1 | 16384> <0 | -1 | 1000>", weight: rare, judge: unordered, intact: true},
	{form: "CLUSTER HELP", weight: rare, judge: sameKind},
	{form: "CLUSTER INFO", weight: rare, judge: sameKind},
	{form: "CLUSTER KEYSLOT <$key | $pattern>", weight: rare},
	{form: "CLUSTER MYID", weight: rare, judge: sameKind},
	{form: "CLUSTER MYSHARDID", weight: rare, judge: sameKind},
	{form: "CLUSTER NODES", weight: rare, judge: sameKind},
	{form: "CLUSTER SHARDS", weight: rare, judge: sameShape},
	{form: "CLUSTER SLOTS", weight: rare, judge: sameShape},
	{form: "READONLY", weight: rare},
	{form: "READWRITE", weight: rare},
}
