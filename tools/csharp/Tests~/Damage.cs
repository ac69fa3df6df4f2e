using System;
using System.IO;

namespace Battlesim.Tests
{
    /// <summary>Damages files at random. Any exception except ReplayException ends the program.</summary>
    static class Damage
    {
        static readonly byte[] Markers = { 0, 1, 2, 9, 0x7f, 0x80, 0x90, 0x91, 0xa0, 0xc0, 0xcf, 0xdd, 0xff };

        public static void Run(string[] paths)
        {
            var dice = new Random(1);
            int opened = 0, refused = 0;
            foreach (string path in paths)
                for (int round = 0; round < 300; round++)
                {
                    try
                    {
                        if (path.EndsWith(".replay")) Replay.Read(Damaged(File.ReadAllBytes(path), dice));
                        else PlayDamaged(Kit.Frames(path), dice);
                        opened++;
                    }
                    catch (ReplayException)
                    {
                        refused++;
                    }
                }
            Console.WriteLine(Json.Write(new { opened, refused }));
        }

        static byte[] Damaged(byte[] bytes, Random dice)
        {
            int at = dice.Next(bytes.Length);
            byte value = Markers[dice.Next(Markers.Length)];
            if (bytes[at] == value) Array.Resize(ref bytes, at);
            else bytes[at] = value;
            return bytes;
        }

        /// <summary>Live frames have no checksum, so damage to them reaches the decoder and the player.</summary>
        static void PlayDamaged(byte[][] frames, Random dice)
        {
            int chosen = dice.Next(frames.Length);
            frames[chosen] = Damaged(frames[chosen], dice);
            var player = new Player(new Replay());
            var drawing = new Drawing();
            foreach (byte[] frame in frames)
            {
                player.Replay.Push(frame);
                player.Advance(1e9);
                if (player.State != null) drawing.Draw(player.State);
            }
            player.StepBack();
        }
    }
}
