"""The window: the scene, the HUD and the menus."""
