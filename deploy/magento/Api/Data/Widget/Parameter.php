<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Widget;

class Parameter
{
    public function __construct(
        private readonly string $name,
        private readonly ?string $label,
        private readonly ?string $value,
    ) {
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return string|null */
    public function getLabel(): ?string
    {
        return $this->label;
    }

    /**
     * In JSON if it is not plain text. None if it is a secret.
     *
     * @return string|null
     */
    public function getValue(): ?string
    {
        return $this->value;
    }
}
