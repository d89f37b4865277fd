"""The kinds of file that gpdesk writes, as a file dialog names them. The first is the default."""

TABLE_FORMATS = {".csv": "CSV", ".xlsx": "Excel workbook", ".tsv": "Tab-separated text"}
FIGURE_FORMATS = {".png": "PNG image", ".pdf": "PDF document", ".svg": "SVG drawing"}
REPORT_FORMATS = {".pdf": "PDF document", ".html": "Web page"}
GEOTIFF, ESRI_ASCII = {".tif": "GeoTIFF", ".tiff": "GeoTIFF"}, {".asc": "ESRI ASCII grid"}
RASTER_FORMATS = GEOTIFF | ESRI_ASCII
