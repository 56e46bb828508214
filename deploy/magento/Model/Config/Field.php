<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

/**
 * A field of a configuration form.
 */
class Field
{
    /**
     * @param string $path Where its value is stored.
     * @param string $formPath Where the form has it, which a <config_path> makes differ.
     * @param string[] $scopes
     * @param array<string, mixed> $declared What its XML says.
     */
    public function __construct(
        public readonly string $path,
        public readonly string $formPath,
        public readonly string $label,
        public readonly ?string $location,
        public readonly string $resource,
        public readonly array $scopes,
        public readonly array $declared,
    ) {
    }

    public function type(): string
    {
        return $this->declared['type'] ?? 'text';
    }

    public function backendModel(): string
    {
        return ltrim($this->declared['backend_model'] ?? '', '\\');
    }

    public function hasOptions(): bool
    {
        return isset($this->declared['source_model']) || isset($this->declared['options']);
    }

    /**
     * The value as the admin panel's form would post it.
     *
     * @return string|string[]
     */
    public function posted(string $value): string|array
    {
        return $value !== '' && in_array($this->type(), ['multiselect', 'time'], true) ? explode(',', $value) : $value;
    }
}
