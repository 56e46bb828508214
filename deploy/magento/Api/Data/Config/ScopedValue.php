<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Config;

/**
 * A value, and where it is set.
 */
class ScopedValue
{
    public function __construct(
        private readonly string $scope,
        private readonly int $scopeId,
        private readonly string $value,
        private readonly ?string $lockedBy,
    ) {
    }

    /**
     * "default", "websites" or "stores"; or "module" for what a config.xml brings.
     *
     * @return string
     */
    public function getScope(): string
    {
        return $this->scope;
    }

    /** @return int */
    public function getScopeId(): int
    {
        return $this->scopeId;
    }

    /** @return string */
    public function getValue(): string
    {
        return $this->value;
    }

    /**
     * The deployment file or the environment, if the value comes from there.
     *
     * @return string|null
     */
    public function getLockedBy(): ?string
    {
        return $this->lockedBy;
    }
}
