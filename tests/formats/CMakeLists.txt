# Tiles and drafts are tested directly, at sizes and in states that no whole conversion reaches.
crosscast_add_test(
  formats
  SOURCES convert_file_test.cpp output_file_test.cpp tiling_test.cpp
  LIBRARIES crosscast_formats_objects)
