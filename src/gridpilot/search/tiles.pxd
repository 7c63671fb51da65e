# A tile is 8 x 8 cells in one 64-bit word, so that one instruction works on all of them.
# Byte c of the word is column c of the tile, and bit r of that byte is its row r.

from libc.string cimport memcpy

ctypedef unsigned long long Tile


cdef inline Tile load_word(const unsigned char* address) noexcept nogil:
    """The eight bytes from any address. The first is the lowest, on x86 as on Arm."""
    cdef Tile word
    memcpy(&word, address, 8)
    return word


cdef inline Tile every_column(Tile byte) noexcept nogil:
    """The tile whose eight columns all equal `byte`."""
    return byte * 0x0101010101010101ULL


cdef inline Tile wall_tile(unsigned char** rows, Py_ssize_t col) noexcept nogil:
    """The WALL flags of eight rows, from column `col` on.

    A tile may overhang the map's border, where its bits mean nothing.
    """
    cdef Tile tile = 0
    cdef int row
    for row in range(8):
        tile |= (load_word(rows[row] + col) & every_column(1)) << row
    return tile


cdef inline Tile upside_down(Tile tile) noexcept nogil:
    """Swap neighbouring rows, then pairs of rows, then the two halves."""
    tile = (tile & every_column(0x55)) << 1 | (tile >> 1) & every_column(0x55)
    tile = (tile & every_column(0x33)) << 2 | (tile >> 2) & every_column(0x33)
    return (tile & every_column(0x0F)) << 4 | (tile >> 4) & every_column(0x0F)


cdef inline Tile transposed(Tile tile) noexcept nogil:
    """Mirror in the main diagonal: swap the other two corners of each 2, 4 and 8-cell square."""
    tile = swap_bits(tile, 0x00AA00AA00AA00AAULL, 7)
    tile = swap_bits(tile, 0x0000CCCC0000CCCCULL, 14)
    return swap_bits(tile, 0x00000000F0F0F0F0ULL, 28)


cdef inline Tile swap_bits(Tile tile, Tile which, int distance) noexcept nogil:
    """Swap each bit of `which` with the one that is `distance` places higher."""
    cdef Tile differing = (tile ^ tile >> distance) & which
    return tile ^ differing ^ differing << distance
