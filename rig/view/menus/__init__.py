"""The menus, worked by wheel, keyboard or mouse."""
