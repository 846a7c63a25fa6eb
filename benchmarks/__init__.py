"""Speed, measured beside a peer in the same run wherever there is one."""
