"""Other hardware, over UDP: dashboards, motion platforms and external controllers."""
