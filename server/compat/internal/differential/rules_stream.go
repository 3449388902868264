package differential

var streamRules = []rule{}

var streamPools = map[string][]string{}
