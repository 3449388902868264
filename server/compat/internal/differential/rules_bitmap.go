package differential

var bitmapRules = []rule{}

var bitmapPools = map[string][]string{}
