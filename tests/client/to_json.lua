-- Prints a msgpack file as JSON, as the stock library decodes it.

local file = assert(io.open(arg[1], "rb"))
local value = require("MessagePack").unpack(file:read("a"))

local function json(item)
  if type(item) == "string" then
    return '"' .. item:gsub('[%c"\\]', function(c) return ("\\u%04x"):format(c:byte()) end) .. '"'
  elseif type(item) == "number" then
    assert(math.type(item) == "integer", "a number came as a float")
    return ("%d"):format(item)
  end
  local parts = {}
  if #item > 0 or next(item) == nil then
    for place, inner in ipairs(item) do parts[place] = json(inner) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, inner in pairs(item) do parts[#parts + 1] = json(key) .. ":" .. json(inner) end
  return "{" .. table.concat(parts, ",") .. "}"
end

print(json(value))
