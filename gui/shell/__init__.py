"""What surrounds the tabs: menus, settings, messages, files and lessons."""
