/* JSON, with OpenCV's comments and Python's NaN, through RapidJSON. */
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "files/load.h"
#include "files/calibration/syntaxes/parsers.h"

namespace
{

using namespace rapidjson;

/* The parser takes its text from this, and hands its values back. So each value
 * knows its line. */
struct Builder : StringStream, BaseReaderHandler<UTF8<>, Builder> {
  using Ch = char;

  CtsDocument *document;
  GError **error;
  guint line = 1;
  char *key = nullptr; /* of the next value */

  Builder (CtsDocument *into, const char *text, GError **failure)
      : StringStream (text), document (into), error (failure)
  {
  }

  char Take ()
  {
    line += Peek () == '\n';
    return StringStream::Take ();
  }

  bool name (CtsNode *node)
  {
    if (node && key)
      cts_document_set_key (document, node, key);
    g_clear_pointer (&key, g_free);
    return node;
  }

  bool String (const char *text, gssize length, bool = false)
  {
    return name (cts_document_add_text (document, text, length, line, error));
  }

  bool Key (const char *text, SizeType, bool)
  {
    return (key = g_strdup (text));
  }

  /* NaN and Infinity come with no digits. */
  bool RawNumber (const char *text, SizeType length, bool)
  {
    return length && g_ascii_isdigit (text[length - 1]) ? String (text, length)
                                                        : String ("NaN", -1);
  }

  /* clang-format off */
  bool Null () { return String ("", -1); }
  bool Bool (bool value) { return String (value ? "true" : "false", -1); }
  bool StartObject () { return name (cts_document_open (document, CTS_NODE_MAP, line, error)); }
  bool StartArray () { return name (cts_document_open (document, CTS_NODE_LIST, line, error)); }
  bool EndObject (SizeType) { return cts_document_close (document); }
  bool EndArray (SizeType) { return cts_document_close (document); }
  /* clang-format on */
};

} // namespace

gboolean
cts_document_read_json (CtsDocument *self, const char *text, GError **error)
{
  Builder builder (self, text, error);
  Reader reader;
  const ParseResult result =
      reader.Parse<kParseCommentsFlag | kParseNanAndInfFlag |
          kParseNumbersAsStringsFlag | kParseTrailingCommasFlag> (
          builder, builder);

  g_free (builder.key);
  if (result.IsError () && result.Code () != kParseErrorTermination)
    cts_file_refuse (
        error, builder.line, "bad JSON: %s", GetParseError_En (result.Code ()));
  return !result.IsError ();
}
