"""The handlers of this service's jobs. Each queue has a module, whose `load` returns them."""
