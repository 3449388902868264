package differential

var pubSubRules = []rule{}

var pubSubPools = map[string][]string{}
