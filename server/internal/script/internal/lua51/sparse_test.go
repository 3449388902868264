package lua51

import (
	"runtime"
	"strconv"
	"testing"
)

func TestSparseKeysTakeLittleMemory(t *testing.T) {
	s := NewState()
	for _, source := range []string{
		"local t = {} t[5e6] = 1 return t[5e6]",
		"local t = {[3e7] = 1} return t[3e7]",
		"return rawset({}, 3e7, 1)[3e7]",
		"local t = {} table.insert(t, 3e7, 1) return t[3e7]",
		"local t = {} for i = 1, 500 do t[i * 1000] = i end return t[1000]",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		mustRun(t, s, source, "1")
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
			t.Errorf("%s: allocated %d bytes", source, allocated)
		}
	}
}

// The model keeps each entry under the negative of its key, which is never in an array.
func TestSparseTablesAgreeWithAModel(t *testing.T) {
	const source = `
		local t, model, top = {}, {}, 170
		local function set(k, v) t[k], model[-k] = v, v end
		for k = 1, math.random(100, 140) do set(k, k) end
		for step = 1, 150 do
			local k, n, action = math.random(120, top), #t, math.random(100)
			if action <= 45 then set(k, step)
			elseif action <= 60 then set(k, nil)
			elseif action <= 70 then set(n + 1, false)
			elseif action <= 75 then set(n, nil)
			elseif action <= 80 then set(k * 1000, step)
			elseif action <= 86 and k <= n then
				table.insert(t, k, step)
				for i = n, k, -1 do model[-i - 1] = model[-i] end
				model[-k] = step
			elseif action <= 92 and k <= n then
				table.remove(t, k)
				for i = k, n do model[-i] = model[-i - 1] end
			elseif action == 100 and step > 100 then setmetatable(t, {})
			end

			local left, clearing = {}, action > 92 and action < 97
			for key, value in pairs(model) do left[key] = value end
			for key, value in pairs(t) do
				assert(left[-key] == value and t[key] == value and rawget(t, key) == value, 'entry')
				left[-key] = nil
				if clearing and key > 120 then set(key, math.random(2) == 1 and step or nil) end
			end
			assert(next(left) == nil, 'missed')
			assert(t[k] == model[-k], 'read')
			assert(model[-#t] ~= nil and model[-#t - 1] == nil, 'length')
		end
		return 'agreed'`
	s := NewState()
	for seed := range 6 {
		mustRun(t, s, "math.randomseed("+strconv.Itoa(seed)+")"+source, "agreed")
	}
}
