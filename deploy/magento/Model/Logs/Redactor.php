<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Logs;

use Magento\Framework\App\DeploymentConfig;

/**
 * Strikes secrets out of text that any module may have written.
 *
 * Each pattern starts at a boundary or is bounded, so that time is linear in the text.
 */
class Redactor
{
    private const MASK = '[secret]';
    private const SHORTEST_KNOWN_SECRET = 8;
    private const LONGEST_LINE = 1000;
    private const LONGEST_LINE_MASKED = 4000;

    private const SECRET_NAME = '(?:pass(?:word|wd|phrase)|pwd|(?<![a-z])pass|secret|token|nonce|credential|signature'
        . '|verifier|(?:api|access|auth|private|licen[cs]e|consumer|crypt|encryption|signing|form|trans\w{0,6})[_-]?key'
        . '|cvv2?|cvc|cc_cid|cc_number|card_?(?:number|code)|session_?id|phpsessid|protect_code)s?'
        . '(?:[_-]?(?:hash|key|value|enc|confirm(?:ation)?))?';
    // Quotes may be escaped, for JSON within JSON, and a value may have been cut short.
    private const QUOTED = '\\\\"(?:(?!\\\\").)*+(?:\\\\")?|"(?:\\\\.|[^"\\\\\n])*+"?|\'(?:\\\\.|[^\'\\\\\n])*+\'?';
    private const NAME_END = '(?:\\\\?["\'])?\]?';

    // What each of these matches, from \K on, is replaced.
    private const PATTERNS = [
        '/-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----\K.*?(?=-----END|\z)/s',
        '~^[A-Za-z0-9+/]{64}$~m', // a line of such a key, where each line is an entry
        // The arguments of a stack frame that follows other text, as the first of a trace often does.
        '/(?<=.)#\d+ (?:[^\s#]{1,300}\(\d+\): |\[internal function\]: |[^\s#]{1,300}(?:->|::))'
            . '[^\'\n]*+(*SKIP)\K(?:\'.*\'|\'.*)/',
        '/\b(?:authorization|cookie)' . self::NAME_END . ' {0,3}(?:=>|[:=]) {0,3}\[?\K(?:' . self::QUOTED . '|.+)/i',
        '/\b(?:Bearer|Basic) \K(?![a-z]{1,15}\b)[\w.~+\/=-]{6,}+/',
        '~\b[a-z][a-z0-9+]{1,15}://[^\s/:@]{0,100}:\K[^\s/]{1,200}(?=@)~i',
        '/\[[\w-]{0,40}' . self::SECRET_NAME . '\] => \K.+/i', // print_r
        '/' . self::SECRET_NAME . '";s:\d+:\K(?:' . self::QUOTED . ')/i', // serialize
        '/' . self::SECRET_NAME . '>\K(?:<!\[CDATA\[.*?(?:\]\]>|$)|[^<\n]+)/im',
        '/' . self::SECRET_NAME . '%3D\K(?:(?!%26)[^\s&"\'])++/i',
        '/' . self::SECRET_NAME . '(?:%5D|`)?' . self::NAME_END . ' {0,3}(?:=>|=|:(?!:)) {0,3}+\K(?!\[secret\])'
            . '(?:' . self::QUOTED . '|\[[^\]\n]*+\]?|[^\s&"\']++)/i',
        '~/(?:key|token|confirmation|secret)/\K[a-z0-9]{12,}+~i',
        '/\beyJ[\w-]{8,}+(?:\.[\w-]*+){0,4}/', // a JSON web token
        '~\b\d{1,2}:\d:[A-Za-z0-9+/=:]{16,}+~', // a value that Magento has encrypted
        '/\b(?:[sr]k_(?:live|test)_|whsec_|AKIA)\w{10,}+/',
        '~(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{30,}+={1,2}~',
        // A long opaque word, unless it is the id by which an error report is asked for.
        '/"report_id":"\w{1,64}"(*SKIP)(*FAIL)|(?<![a-z0-9])(?=[a-z]*+\d)(?=\d*+[a-z])[a-z0-9]{24,}+/i',
    ];
    private const CARD_NUMBER = '/\b[2-6]\d{3}(?:(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5}|\d{9,15})\b/';

    /** @var ?array<string, string> */
    private ?array $known = null;

    public function __construct(private readonly DeploymentConfig $deployment)
    {
    }

    /**
     * The lines as one text: masked, valid UTF-8, and none of them long.
     *
     * @param string[] $lines
     */
    public function lines(array $lines): string
    {
        // Masking comes before the final cut, which could leave half a secret that no pattern knows.
        $text = implode("\n", array_map(fn (string $line) => self::cut($line, self::LONGEST_LINE_MASKED), $lines));
        $masked = explode("\n", $this->mask($text));
        $text = implode("\n", array_map(fn (string $line) => self::cut($line, self::LONGEST_LINE), $masked));
        return json_decode(json_encode($text, JSON_INVALID_UTF8_SUBSTITUTE));
    }

    public function firstLine(string $text): string
    {
        return $this->lines([explode("\n", $text, 2)[0]]);
    }

    private function mask(string $text): string
    {
        $text = preg_replace(self::PATTERNS, self::MASK, strtr($text, $this->known()));
        $card = fn (array $found) => self::passesLuhn($found[0]) ? self::MASK : $found[0];
        // If a pattern gave up, nothing of the text is safe to show.
        return $text === null ? self::MASK : preg_replace_callback(self::CARD_NUMBER, $card, $text) ?? self::MASK;
    }

    /**
     * The secrets of env.php, which are struck out whatever stands around them.
     *
     * @return array<string, string>
     */
    private function known(): array
    {
        if ($this->known === null) {
            $this->known = [];
            foreach ($this->deployment->get() as $path => $value) {
                if (is_string($value) && preg_match('~(?:' . self::SECRET_NAME . '|[/_]key|salt)$~i', (string) $path)) {
                    // crypt/key holds one key on each line.
                    $long = fn (string $secret) => strlen($secret) >= self::SHORTEST_KNOWN_SECRET;
                    $this->known += array_fill_keys(array_filter(explode("\n", $value), $long), self::MASK);
                }
            }
        }
        return $this->known;
    }

    /** It does not end within a word or a number. */
    private static function cut(string $line, int $bytes): string
    {
        return strlen($line) <= $bytes ? $line : rtrim(substr($line, 0, $bytes), "0..9a..zA..Z@.%_\x80..\xFF") . '…';
    }

    private static function passesLuhn(string $number): bool
    {
        $sum = 0;
        foreach (str_split(strrev(str_replace([' ', '-'], '', $number))) as $place => $digit) {
            $value = (int) $digit * ($place % 2 + 1);
            $sum += intdiv($value, 10) + $value % 10;
        }
        return $sum % 10 === 0;
    }
}
