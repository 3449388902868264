-- Runs the source in ARGV[1] and spells out its results, or its error.
local function show(v)
  if type(v) == 'string' then
    return '"' .. v:gsub('[^ -~]', function(c) return '\\' .. c:byte() end) .. '"'
  elseif type(v) == 'table' then
    local items = {}
    for key, value in pairs(v) do items[#items + 1] = tostring(key) .. '=' .. show(value) end
    table.sort(items)
    return '{' .. table.concat(items, ' ') .. '}'
  elseif type(v) == 'function' or type(v) == 'thread' then
    return type(v)
  end
  return tostring(v)
end

local function report(ok, ...)
  local items = {}
  for i = 1, select('#', ...) do items[i] = show((select(i, ...))) end
  return (ok and '' or 'error ') .. table.concat(items, ', ')
end

local script, problem = loadstring(ARGV[1], '@user_script')
if not script then return 'syntax ' .. show(problem) end
return report(pcall(script))
