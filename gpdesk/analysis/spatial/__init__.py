"""What people ask of a map: areas, sections and the variogram."""
