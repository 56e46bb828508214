<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Email;

/**
 * A setting that chooses an e-mail template.
 */
class Usage
{
    public function __construct(
        private readonly string $path,
        private readonly string $label,
        private readonly string $scope,
        private readonly int $scopeId,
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
    public function getScope(): string
    {
        return $this->scope;
    }

    /** @return int */
    public function getScopeId(): int
    {
        return $this->scopeId;
    }
}
