"""What every part uses: errors, settings, progress, arrays and phrasing."""
