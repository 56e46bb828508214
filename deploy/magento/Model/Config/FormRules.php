<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Framework\Exception\InputException;
use Storehand\Companion\Api\Data\Config\Option;
use Storehand\Companion\Model\Content\Emoji;

/**
 * What the admin panel's form checks in the browser, and so no backend model does.
 */
class FormRules
{
    private const LONGEST_VALUE = 65535;

    public function __construct(private readonly Emoji $emoji)
    {
    }

    /** @param Option[]|null $options */
    public function check(Field $field, ?array $options, string $value): void
    {
        $rules = preg_split('/\s+/', $field->declared['validate'] ?? '', -1, PREG_SPLIT_NO_EMPTY);
        $needed = match (true) {
            strlen($value) > self::LONGEST_VALUE => 'at most ' . self::LONGEST_VALUE . ' bytes',
            Secrets::looksSecret($value) => 'a value that does not look like a secret',
            trim($value) === '' && self::isRequired($field, $rules) => 'a value',
            $options !== null => self::choiceNeeded($field, $options, $value),
            $field->type() === 'time' => preg_match('/^([01]\d|2[0-3])(,[0-5]\d){2}$/D', $value)
                ? null
                : 'a time such as 14,30,00',
            $value === '' => null,
            default => current(array_filter(array_map(fn (string $rule) => self::needed($rule, $value), $rules))),
        };
        if ($needed) {
            throw new InputException(__('%1 needs %2.', $field->path, $needed));
        }
        $this->emoji->refuseIfLost('core_config_data', 'value', $value);
    }

    /** @param string[] $rules */
    private static function isRequired(Field $field, array $rules): bool
    {
        return array_intersect($rules, ['required-entry', 'required-number'])
            || ($field->type() === 'multiselect' && empty($field->declared['can_be_empty']));
    }

    /** @param Option[] $options */
    private static function choiceNeeded(Field $field, array $options, string $value): ?string
    {
        $chosen = $field->type() === 'multiselect' ? ($field->posted($value) ?: []) : [$value];
        $offered = array_map(fn (Option $each) => $each->getValue(), $options);
        return array_diff($chosen, $offered) ? 'one of its options' : null;
    }

    /** What the rule asks for, if the value is not that. A rule that is not known here passes. */
    private static function needed(string $rule, string $value): ?string
    {
        $isNumber = is_numeric($value);
        if (preg_match('/^(?:digits|number)-range-(-?[\d.]+)?-(-?[\d.]+)?$/', $rule, $range, PREG_UNMATCHED_AS_NULL)) {
            [, $least, $most] = $range;
            return $isNumber && $value >= ($least ?? $value) && $value <= ($most ?? $value)
                ? null
                : 'a number' . ($least === null ? '' : " from $least") . ($most === null ? '' : " up to $most");
        }
        if (preg_match('/^(minimum|maximum)-length-(\d+)$/', $rule, $length)) {
            $excess = mb_strlen($value) - (int) $length[2];
            $breaks = $length[1] === 'minimum' ? $excess < 0 : $excess > 0;
            return $breaks ? "a $length[1] of $length[2] characters" : null;
        }
        [$holds, $needed] = match ($rule) {
            'validate-number', 'required-number' => [$isNumber, 'a number'],
            'validate-digits', 'validate-per-page-value' => [ctype_digit($value), 'a whole number'],
            'integer' => [preg_match('/^-?\d+$/D', $value), 'a whole number'],
            'validate-zero-or-greater', 'validate-not-negative-number' => [$isNumber && $value >= 0, 'a number from 0'],
            'validate-greater-than-zero' => [$isNumber && $value > 0, 'a number above 0'],
            'validate-per-page-value-list' => [preg_match('/^\d+(,\d+)*$/D', $value), 'whole numbers between commas'],
            'validate-email' => [self::isEmail($value), 'an e-mail address'],
            'validate-emails' => [
                !in_array(false, array_map(self::isEmail(...), preg_split('/[\s,]+/', trim($value))), true),
                'e-mail addresses between commas',
            ],
            'validate-url' => [preg_match('#^(https?|ftp)://[^\s/]+\S*$#iD', $value), 'a URL'],
            'validate-no-html-tags' => [!preg_match('#</?\w+#', $value), 'text without HTML'],
            'validate-alphanum' => [ctype_alnum($value), 'only letters and digits'],
            default => [true, null],
        };
        return $holds ? null : $needed;
    }

    private static function isEmail(string $value): bool
    {
        return filter_var($value, FILTER_VALIDATE_EMAIL, FILTER_FLAG_EMAIL_UNICODE) !== false;
    }
}
