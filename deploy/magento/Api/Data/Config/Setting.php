<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Config;

/**
 * One field, as seen from one scope.
 */
class Setting
{
    public function __construct(
        private readonly string $path,
        private readonly string $label,
        private readonly string $type,
        private readonly array $scopes,
        private readonly ?string $location,
        private readonly ?string $comment,
        private readonly ?string $whyWithheld,
        private readonly ?string $whyReadOnly,
        private readonly ?ScopedValue $current,
        private readonly ?ScopedValue $inherited,
        private readonly array $overrides,
        private readonly ?array $options,
    ) {
    }

    /** @return string */
    public function getPath(): string
    {
        return $this->path;
    }

    /** @return string */
    public function getLabel(): string
    {
        return $this->label;
    }

    /** @return string */
    public function getType(): string
    {
        return $this->type;
    }

    /**
     * Where it can be set.
     *
     * @return string[]
     */
    public function getScopes(): array
    {
        return $this->scopes;
    }

    /**
     * The labels of its section and groups.
     *
     * @return string|null
     */
    public function getLocation(): ?string
    {
        return $this->location;
    }

    /** @return string|null */
    public function getComment(): ?string
    {
        return $this->comment;
    }

    /**
     * If given, no value is.
     *
     * @return string|null
     */
    public function getWhyWithheld(): ?string
    {
        return $this->whyWithheld;
    }

    /** @return string|null */
    public function getWhyReadOnly(): ?string
    {
        return $this->whyReadOnly;
    }

    /** @return \Storehand\Companion\Api\Data\Config\ScopedValue|null */
    public function getCurrent(): ?ScopedValue
    {
        return $this->current;
    }

    /**
     * What would hold if this scope had no value of its own.
     *
     * @return \Storehand\Companion\Api\Data\Config\ScopedValue|null
     */
    public function getInherited(): ?ScopedValue
    {
        return $this->inherited;
    }

    /**
     * The narrower scopes that have values of their own.
     *
     * @return \Storehand\Companion\Api\Data\Config\ScopedValue[]
     */
    public function getOverrides(): array
    {
        return $this->overrides;
    }

    /**
     * In a list of several settings, only those that are chosen somewhere.
     *
     * @return \Storehand\Companion\Api\Data\Config\Option[]|null
     */
    public function getOptions(): ?array
    {
        return $this->options;
    }
}
