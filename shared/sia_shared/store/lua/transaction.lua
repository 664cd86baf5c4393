-- Reads and applies a transaction: checks, then steps that run only if every check holds.

local checks, steps = {}, {}

function checks.unchanged(key, field, digest)
  local value = redis.call('HGET', key, field)
  return (value and redis.sha1hex(value) or '') == digest
end

function checks.not_being_deleted(blobs)
  if redis.call('EXISTS', 'sia:deleting') == 0 then return true end
  for blob in words(blobs) do
    if redis.call('ZSCORE', 'sia:deleting', blob) then return false end
  end
  return true
end

steps.retain, steps.release, steps.unhold, steps.count = retain, release, unhold, count

function steps.tally(key, field, change)
  if redis.call('HINCRBY', key, field, change) <= 0 then redis.call('HDEL', key, field) end
end

-- A reference that lapses, so that a writer who dies leaves no orphan.
function steps.hold(token, milliseconds, blobs)
  if redis.call('HSETNX', 'sia:holds', token, blobs) == 0 then return end
  for blob in words(blobs) do retain(blob) end
  redis.call('ZADD', 'sia:holds:until', now + milliseconds, token)
end

-- A reference that lasts as long as another blob does.
function steps.attach(parent, name, blob)
  if redis.call('HEXISTS', 'sia:references', parent) == 1
      and redis.call('HSETNX', 'sia:attached:' .. parent, name, blob) == 1 then
    retain(blob)
  end
end

-- A reference that lasts as long as a job does.
function steps.own(id, blob)
  local key = 'sia:job:' .. id
  redis.call('HSET', key, 'blobs', redis.call('HGET', key, 'blobs') .. ' ' .. blob)
  retain(blob)
end

-- Raises a collection's revision, and notes an example that rankers must take up at once.
function steps.change(collection, example)
  local revision = redis.call('HINCRBY', collection, 'revision', 1)
  redis.call('ZADD', collection .. ':changes', revision, example)
end

function steps.open(id, ticket, owner, lane, queue, work, blobs, group, keep, delay, state)
  redis.call('HSET', 'sia:job:' .. id, 'ticket', ticket, 'owner', owner, 'lane', lane,
             'queue', queue, 'work', work, 'blobs', blobs, 'group', group, 'keep', keep,
             'state', state, 'created', now, 'since', now + delay)
  for blob in words(blobs) do retain(blob) end
  if group ~= '' then redis.call('ZADD', group, now, id) end
  enqueue(id, queue, lane, tonumber(delay))
  count('open:' .. lane, 1)
  woken[queue] = true
end

local function read_transaction()
  local transaction = {checks = {}, steps = {}}
  for i = 1, tonumber(argument()) do transaction.checks[i] = list() end
  for i = 1, tonumber(argument()) do transaction.steps[i] = list() end
  return transaction
end

local function apply(transaction)
  for _, check in ipairs(transaction.checks) do
    if not checks[check[1]](unpack(check, 2)) then return false end
  end
  for _, step in ipairs(transaction.steps) do
    if steps[step[1]] then steps[step[1]](unpack(step, 2)) else redis.call(unpack(step)) end
  end
  return true
end
