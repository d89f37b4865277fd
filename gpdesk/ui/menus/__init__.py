"""The menus. Each action is defined once here, and the toolbar and the panels borrow it."""
