using System;

namespace Battlesim
{
    /// <summary>The bytes are not a whole replay or frame that this library can read.</summary>
    public sealed class ReplayException : Exception
    {
        public ReplayException(string message) : base(message) { }

        internal static void Expect(bool holds, string what)
        {
            if (!holds) throw new ReplayException("not a whole replay: expected " + what);
        }
    }
}
