"""The menus, worked by the wheel, the keyboard or the mouse."""
