"""Does sound make a driver faster? The protocol, the procedure and the statistics."""
