<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Config\Model\Config\Backend\File;
use Magento\Config\Model\Config\Backend\Serialized;
use Storehand\Companion\Api\Data\Config\Option;
use Storehand\Companion\Api\Data\Config\ScopedValue;
use Storehand\Companion\Api\Data\Config\Setting;

/**
 * Describes a field at a scope. Every value that leaves the module passes through here.
 */
class Settings
{
    private const PLAIN_TYPES = ['text', 'textarea', 'editor', 'select', 'multiselect', 'allowspecific', 'time'];
    private const SCOPE_NAMES = [
        Scope::DEFAULT => 'the default scope',
        Scope::WEBSITES => 'a website',
        Scope::STORES => 'a store view',
    ];

    public function __construct(
        private readonly Values $values,
        private readonly Secrets $secrets,
    ) {
    }

    /**
     * @param Option[]|null $options
     * @param string|null $whyClosed The caller's own reason, if any, that the field cannot be changed.
     */
    public function describe(Field $field, Scope $scope, ?array $options, ?string $whyClosed, bool $inFull): Setting
    {
        $values = [
            $this->values->current($field->path, $scope),
            $this->values->inherited($field->path, $scope),
            ...$this->values->overrides($field->path, $scope),
        ];
        $texts = array_map(fn (ScopedValue $each) => $each->getValue(), $values);
        $withheld = $this->secrets->whyWithheld($field)
            ?? (array_filter($texts, Secrets::looksSecret(...)) ? 'its value looks like a secret' : null);
        if ($withheld) {
            [$values, $options] = [[], null];
        }
        if ($options && !$inFull) {
            $chosen = [...$texts, ...explode(',', implode(',', $texts))];
            $isChosen = fn (Option $each) => in_array($each->getValue(), $chosen, true);
            $options = array_values(array_filter($options, $isChosen));
        }
        return new Setting(
            path: $field->path,
            label: $field->label,
            type: $field->type(),
            scopes: $field->scopes,
            location: $field->location,
            comment: $inFull ? (Fields::plain($field->declared['comment'] ?? '') ?: null) : null,
            whyWithheld: $withheld,
            whyReadOnly: $withheld ?? $this->whyReadOnly($field, $scope, $options) ?? $whyClosed,
            current: $values[0] ?? null,
            inherited: $values[1] ?? null,
            overrides: array_slice($values, 2),
            options: $options,
        );
    }

    /** Whether its value is a text or a choice, rather than a file or a table. */
    public static function isPlain(Field $field): bool
    {
        return in_array($field->type(), self::PLAIN_TYPES, true)
            && ($field->hasOptions() || !isset($field->declared['frontend_model']))
            && !is_a($field->backendModel(), File::class, true)
            && !is_a($field->backendModel(), Serialized::class, true);
    }

    /** @param Option[]|null $options */
    private function whyReadOnly(Field $field, Scope $scope, ?array $options): ?string
    {
        if ($lock = $this->values->lockedBy($field->path, $scope)) {
            return "it is locked in $lock";
        }
        if (!$field->scopes) {
            return 'the admin panel does not offer it';
        }
        if (!in_array($scope->type, $field->scopes, true)) {
            $names = array_map(fn (string $each) => self::SCOPE_NAMES[$each], $field->scopes);
            return 'it can be set only for ' . implode(' or ', $names);
        }
        if (!self::isPlain($field) || ($field->hasOptions() && $options === null)) {
            return 'it needs its own form in the admin panel';
        }
        return null;
    }
}
