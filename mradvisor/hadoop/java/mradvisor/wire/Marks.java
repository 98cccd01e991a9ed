package mradvisor.wire;

/** The first byte of each of msgpack's forms. A FIX mark holds a small count in its low bits. */
final class Marks {
  static final int FIX_MAP = 0x80, FIX_ARRAY = 0x90, FIX_STR = 0xa0, NEGATIVE_FIX_INT = 0xe0;
  static final int NIL = 0xc0, FALSE = 0xc2, TRUE = 0xc3, FLOAT_64 = 0xcb;
  static final int BIN_8 = 0xc4, BIN_32 = 0xc6, STR_8 = 0xd9, STR_32 = 0xdb;
  static final int UINT_8 = 0xcc, UINT_64 = 0xcf, INT_8 = 0xd0, INT_64 = 0xd3;
  static final int ARRAY_16 = 0xdc, ARRAY_32 = 0xdd, MAP_16 = 0xde, MAP_32 = 0xdf;
}
