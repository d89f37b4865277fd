"""The dialog that styles a figure for export."""
