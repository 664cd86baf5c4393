-- Accepts a request by applying the transaction that opens its jobs, once for each idempotency
-- key. Returns the receipt that stands (0 if a check failed), and the queues to wake.

local key, receipt, keep, hold = argument(), argument(), argument(), argument()

local standing = key ~= '' and redis.call('GET', key)
if not standing and apply(read_transaction()) then
  standing = receipt
  if key ~= '' then redis.call('SET', key, receipt, 'PX', keep) end
end
if hold ~= '' then unhold(hold) end
return {standing or 0, conclude()}
