using System.Globalization;

namespace Battlesim
{
    /// <summary>The CRC-32 of a stored replay, which covers every byte except its own digits.</summary>
    internal static class Checksum
    {
        const int Digits = 8;
        static readonly uint[] Table = MakeTable();

        public static bool Matches(byte[] bytes, string checksum)
        {
            if (checksum.Length != Digits) return false;
            for (int at = bytes.Length - Digits; at >= 0; at--)
            {
                int same = 0;
                while (same < Digits && bytes[at + same] == checksum[same]) same++;
                if (same < Digits) continue;
                uint crc = ~Update(Update(uint.MaxValue, bytes, 0, at), bytes, at + Digits, bytes.Length);
                return crc.ToString("x8", CultureInfo.InvariantCulture) == checksum;
            }
            return false;
        }

        static uint Update(uint crc, byte[] bytes, int start, int end)
        {
            for (int at = start; at < end; at++) crc = Table[(crc ^ bytes[at]) & 0xff] ^ (crc >> 8);
            return crc;
        }

        static uint[] MakeTable()
        {
            var table = new uint[256];
            for (uint index = 0; index < table.Length; index++)
            {
                uint entry = index;
                for (int bit = 0; bit < 8; bit++) entry = (entry & 1) != 0 ? 0xedb88320 ^ (entry >> 1) : entry >> 1;
                table[index] = entry;
            }
            return table;
        }
    }
}
