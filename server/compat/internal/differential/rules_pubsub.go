package differential

// Nobody subscribes here, since messages would put the pipeline out of step.
var pubSubRules = []rule{
	{form: "CLIENT CACHING <YES | NO>", weight: rare},
	{form: "CLIENT GETREDIR", weight: rare},
	{form: "CLIENT TRACKINGINFO", weight: rare},
	{form: "PUBLISH $channel $text", weight: rare},
	{form: "PUBSUB", weight: rare},
	{form: "PUBSUB CHANNELS [$pattern]", weight: rare},
	{form: "PUBSUB HELP", weight: rare, judge: sameKind},
	{form: "PUBSUB NUMPAT", weight: rare},
	{form: "PUBSUB NUMSUB [{$channel}]", weight: rare},
	{form: "PUBSUB SHARDCHANNELS [$pattern]", weight: rare},
	{form: "PUBSUB SHARDNUMSUB [{$channel}]", weight: rare},
	{form: "SPUBLISH $channel $text", weight: rare},
}

var pubSubPools = map[string][]string{
	"channel": {"news", "{a}news", "{b}news", ""},
}

// pubSubExemption gives the reason why a command has no rule, or "".
func pubSubExemption(name string) string {
	switch name {
	case "subscribe", "psubscribe", "ssubscribe", "unsubscribe", "punsubscribe", "sunsubscribe", "monitor",
		"client|tracking":
		return "they break the pairing of requests and replies; TestPushes compares them, over several connections"
	}
	return ""
}
