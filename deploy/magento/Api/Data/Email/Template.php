<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Email;

/**
 * A template record or, without an id, one that a module or theme brings as a file.
 */
class Template
{
    public function __construct(
        private readonly ?int $id,
        private readonly string $name,
        private readonly ?string $builtInCode,
        private readonly bool $html,
        private readonly ?string $subject,
        private readonly ?string $modifiedAt,
        private readonly array $usedFor,
        private readonly array $meantFor,
        private readonly ?string $content = null,
        private readonly ?string $styles = null,
        private readonly ?string $variables = null,
    ) {
    }

    /** @return int|null */
    public function getId(): ?int
    {
        return $this->id;
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /**
     * Its own code, or that of the built-in template that it was made from.
     *
     * @return string|null
     */
    public function getBuiltInCode(): ?string
    {
        return $this->builtInCode;
    }

    /** @return bool */
    public function getHtml(): bool
    {
        return $this->html;
    }

    /** @return string|null */
    public function getSubject(): ?string
    {
        return $this->subject;
    }

    /** @return string|null */
    public function getModifiedAt(): ?string
    {
        return $this->modifiedAt;
    }

    /** @return \Storehand\Companion\Api\Data\Email\Usage[] */
    public function getUsedFor(): array
    {
        return $this->usedFor;
    }

    /**
     * The settings that choose its built-in template until someone chooses another.
     *
     * @return \Storehand\Companion\Api\Data\Email\Usage[]
     */
    public function getMeantFor(): array
    {
        return $this->meantFor;
    }

    /** @return string|null */
    public function getContent(): ?string
    {
        return $this->content;
    }

    /** @return string|null */
    public function getStyles(): ?string
    {
        return $this->styles;
    }

    /**
     * In JSON: a label for each directive that the admin panel offers.
     *
     * @return string|null
     */
    public function getVariables(): ?string
    {
        return $this->variables;
    }
}
