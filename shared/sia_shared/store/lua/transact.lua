-- Applies one transaction. Returns whether its checks held, and the queues to wake.

return {apply(read_transaction()) and 1 or 0, conclude()}
